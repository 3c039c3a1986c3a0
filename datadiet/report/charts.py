"""Lay charts out in percent of their box, so that they fill any width while their text keeps its
size. `templates/parts.html` draws them as SVG, and the style sheet colours them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from datadiet.report import words
from datadiet.report.catalog import Row
from datadiet.report.figures import Series
from datadiet.report.labels import BUCKET_MEASURES, Label

FEWEST_SLOTS, MOST_TICKS, MOST_DOTS, WEEK = 4, 4, 31, 7


class Point(NamedTuple):
    """From the left and from the top."""

    x: float
    y: float


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str
    tip: str = ""


@dataclass
class Chart:
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    key: Mapping[str, Label] = field(default_factory=dict)
    boxes: list[Box] = field(default_factory=list)
    lines: list[tuple[list[Point], str]] = field(default_factory=list)
    dots: list[tuple[Point, str]] = field(default_factory=list)


class Slots:
    """A chart with one slot for each step, side by side, and values from 0 to `highest`."""

    def __init__(self, count: int, highest: float, smallest_step: float) -> None:
        self.width = 100 / max(count, FEWEST_SLOTS)
        self.left = (100 - count * self.width) / 2
        rough = max(highest / 4, smallest_step)
        power = 10 ** math.floor(math.log10(rough))
        self.step = next(n * power for n in (1, 2, 5, 10) if n * power >= rough)
        self.steps = max(1, math.ceil(highest / self.step))

    def x(self, slot: float) -> float:
        return self.left + (slot + 0.5) * self.width

    def y(self, value: float) -> float:
        return 100 - 100 * value / (self.step * self.steps)

    def box(self, slot: int, low: float, high: float, colour: str, fill: float = 0.78) -> Box:
        top = self.y(high)
        return Box(self.x(slot - fill / 2), top, self.width * fill, self.y(low) - top, colour)

    def tip(self, slot: int, text: str) -> Box:
        return Box(self.x(slot - 0.5), 0, self.width, 100, "tip", text)

    def y_ticks(self, spell: Callable[[float], str]) -> list[tuple[float, str]]:
        return [(self.y(n * self.step), spell(n * self.step)) for n in range(self.steps + 1)]


def step_names(series: Series) -> dict[int, str]:
    """As many as fit a phone. Days are named a whole number of weeks apart, where they can be."""
    starts, every = list(enumerate(series.starts)), math.ceil(len(series.starts) / MOST_TICKS)
    if series.step == "month":
        return {n: f"{start:%b %Y}" for n, start in starts[(every - 1) // 2 :: every]}
    if MOST_TICKS < len(starts) <= WEEK:
        return {n: f"{start:%a}" for n, start in starts}
    if every > WEEK / 2:
        every = WEEK * round(every / WEEK)
    return {n: f"{start.day} {start:%b}" for n, start in starts[(every - 1) // 2 :: every]}


def over_time(
    series: Series, known: Mapping[str, Label], highest: float, are_shares: bool = False
) -> tuple[Chart, Slots]:
    """The axes, and a tooltip for each step."""
    key = {name: label for name, label in known.items() if name in series.values}
    slots = Slots(len(series.starts), highest, 0.01 if are_shares else 1)
    is_daily = series.step == "day"
    x_ticks = [(slots.x(n), name) for n, name in step_names(series).items()]
    chart = Chart(x_ticks, slots.y_ticks("{:.0%}".format if are_shares else words.short), key)
    spell = words.percent if are_shares else words.number
    for n, start in enumerate(series.starts):
        values = (
            f"{label.text}: {spell(series.values[name][n] or 0)}" for name, label in key.items()
        )
        heading = f"{start:%A} {words.day(start)}" if is_daily else f"{start:%B %Y}"
        chart.boxes.append(slots.tip(n, "\n".join([heading, *values])))
    return chart, slots


def highest_of(series: Series, known: Mapping[str, Label]) -> float:
    return max((v or 0 for name in known for v in series.values.get(name, ())), default=0)


def stacked(series: Series, known: Mapping[str, Label]) -> Chart:
    columns = zip(*series.values.values(), strict=True)
    chart, slots = over_time(series, known, max((sum(filter(None, c)) for c in columns), default=0))
    for n in range(len(series.starts)):
        low = 0.0
        for name, label in chart.key.items():
            if value := series.values[name][n]:
                chart.boxes.append(slots.box(n, low, low + value, label.colour))
                low += value
    return chart


def nested(series: Series, known: Mapping[str, Label]) -> Chart:
    """Each further name has a narrower column, in front of the one before."""
    chart, slots = over_time(series, known, highest_of(series, known))
    for depth, (name, label) in enumerate(chart.key.items()):
        chart.boxes += [
            slots.box(n, 0, value, label.colour, 0.78 / (1 + depth))
            for n, value in enumerate(series.values[name])
            if value
        ]
    return chart


def shares(series: Series, known: Mapping[str, Label]) -> Chart:
    """A line breaks where a step has no rows."""
    chart, slots = over_time(series, known, highest_of(series, known), are_shares=True)
    for name, label in chart.key.items():
        for is_missing, run in groupby(enumerate(series.values[name]), lambda at: at[1] is None):
            if not is_missing:
                points = [Point(slots.x(n), slots.y(value or 0)) for n, value in run]
                chart.lines.append((points, label.colour))
                if len(series.starts) <= MOST_DOTS or len(points) == 1:
                    chart.dots += [(point, label.colour) for point in points]
    return chart


def hours(rows: list[Row]) -> Chart:
    highest = max(row["count"] for row in rows)
    slots = Slots(24, highest, 1)
    x_ticks = [(slots.x(hour), words.clock(hour, rows[0]["minute"])) for hour in range(0, 24, 6)]
    chart = Chart(x_ticks, slots.y_ticks(words.short))
    for row in rows:
        hour, count = row["hour"], row["count"]
        chart.boxes += [
            slots.tip(hour, f"{words.clock(hour, row['minute'])}: {words.number(count)}"),
            slots.box(hour, 0, count, "teal" if count == highest else "pale"),
        ]
    return chart


def distribution(bins: list[Row], threshold: int) -> Chart:
    """Log-log. A range of sizes is drawn as the average for one size, which keeps the slope."""
    sizes = [math.sqrt(row["smallest_size"] * row["largest_size"]) for row in bins]
    levels = {
        name: [math.log10(r[name] / (r["largest_size"] - r["smallest_size"] + 1)) for r in bins]
        for name in BUCKET_MEASURES
    }
    every_level = [level for measure in levels.values() for level in measure]
    low, high = min(0, math.floor(min(every_level))), max(1, math.ceil(max(every_level)))
    smallest, widest = 0.8, 1.3 * max(10, 3 * threshold, *sizes)

    def x(size: float) -> float:
        return 100 * math.log(size / smallest) / math.log(widest / smallest)

    def y(level: float) -> float:
        return 100 * (high - level) / (high - low)

    steps = (1, 2, 5) if widest < 300 else (1,)
    marked = [size for power in range(10) for n in steps if (size := n * 10**power) < widest]
    powers = range(high, low - 1, -math.ceil((high - low) / 7))
    chart = Chart(
        [(x(size), words.short(size)) for size in marked],
        [(y(power), words.short(10**power)) for power in powers],
        BUCKET_MEASURES,
        [Box(0, 0, x(max(smallest, threshold - 0.5)), 100, "shade")],
    )
    for name, label in BUCKET_MEASURES.items():
        points = [Point(x(size), y(level)) for size, level in zip(sizes, levels[name], strict=True)]
        chart.lines.append((points, label.colour))
        chart.dots += [(point, label.colour) for point in points]
    return chart
