"""Charts as inline SVG. All are drawn at a phone's width, and a wide page sets two side by side."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import altair as alt
import vl_convert
from markupsafe import Markup

from datadiet.report import labels, words
from datadiet.report.labels import INK, MUTED, RED, RULE, Label
from datadiet.report.marts import Series
from datadiet.report.study import Rows

WIDTH, HEIGHT = 380, 240
MOST_DOTS = 14
# How a step's time is written, and how many such labels fit.
TIME_AXES = {
    "hour of one day": ("%H:%M", 6),
    "hour": ("%-d %b %H:%M", 3),
    "day": ("%-d %b", 5),
    "month": ("%b %Y", 4),
}
SHORT_NUMBER = "replace(format(datum.value, datum.value < 1000 ? '~g' : '~s'), 'G', 'B')"
THEME = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "background": None,
    "padding": 2,
    "autosize": {"type": "fit", "contains": "padding"},
    "aria": False,
    "view": {"stroke": None},
    "text": {"fontSize": 12, "color": INK},
    "axis": {
        "labelFontSize": 12,
        "labelColor": MUTED,
        "labelPadding": 5,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titleColor": MUTED,
        "titlePadding": 8,
        "gridColor": RULE,
        "tickColor": labels.GREY,
        "domainColor": labels.GREY,
    },
    "axisX": {"grid": False, "labelAngle": 0},
    "axisY": {"domain": False, "ticks": False},
}


def svg(chart: Any, height: int = HEIGHT) -> Markup:
    spec = chart.to_dict(validate=False) | {"width": WIDTH, "height": height, "config": THEME}
    return Markup(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))


def plot(rows: Rows) -> alt.Chart:
    return alt.Chart({"values": rows})  # type: ignore[arg-type]


def milliseconds(moment: datetime) -> float:
    return moment.replace(tzinfo=UTC).timestamp() * 1000


def colours(key: Mapping[str, Label]) -> alt.Color:
    """The page writes the legend, since text in HTML wraps."""
    scale = alt.Scale(domain=list(key), range=[label.colour for label in key.values()])
    return alt.Color("name:N", scale=scale, legend=None)


def timeline(series: Series, key: Mapping[str, Label]) -> tuple[Rows, alt.Scale, alt.Axis]:
    """Each step gets a slot as long as it lasts, with its label under the middle."""
    rows = []
    for row in (row for row in series.rows if row["name"] in key):
        start, end = milliseconds(row["start"]), milliseconds(row["end"])
        gap = (end - start) * 0.1
        slot = {"start": start + gap, "end": end - gap, "middle": (start + end) / 2}
        rows.append(row | slot | {"half": (end - start) / 2})
    first, last, half = milliseconds(series.start), milliseconds(series.end), rows[0]["half"]
    spare = max(0, 3 * half - (last - first) / 2)
    is_one_day = series.step == "hour" and series.start.date() == series.rows[-1]["start"].date()
    spelling, most_ticks = TIME_AXES["hour of one day" if is_one_day else series.step]
    ticks: list[float] = []
    for row in rows:
        if not ticks or row["middle"] - ticks[-1] >= (last - first) / most_ticks:
            ticks.append(row["middle"])
    label = f"utcFormat(datum.value - {half * (series.step == 'hour')}, '{spelling}')"
    axis = alt.Axis(title=None, values=ticks, labelExpr=label, labelFlush=False)
    return rows, alt.Scale(domain=[first - spare, last + spare], nice=False, zero=False), axis


def bars_over_time(series: Series, key: Mapping[str, Label]) -> Markup:
    rows, scale, axis = timeline(series, key)
    heights: dict[float, float] = {}
    for row in sorted(rows, key=lambda row: list(key).index(row["name"])):
        row["floor"] = heights.get(row["start"], 0)
        row["top"] = heights[row["start"]] = row["floor"] + row["value"]
    counts = alt.Axis(title=None, tickCount=5, tickMinStep=1, labelExpr=SHORT_NUMBER)
    x, y = alt.X("start:Q", scale=scale, axis=axis), alt.Y("top:Q", axis=counts)
    return svg(plot(rows).mark_rect().encode(x, y, colours(key), x2="end:Q", y2="floor:Q"))


def shares_over_time(series: Series, key: Mapping[str, Label]) -> Markup:
    rows, scale, axis = timeline(series, key)
    top = max(0.01, *(row["value"] for row in rows))
    y = alt.Y("value:Q", title=None).axis(tickCount=5, format="~%")
    lines = plot(rows).mark_line(strokeWidth=2, point=len(rows) <= MOST_DOTS * len(key))
    x = alt.X("middle:Q", scale=scale, axis=axis)
    return svg(lines.encode(x, y.scale(domain=[0, top], nice=True), colours(key)))


def hidden_by_field(shares: Mapping[str, float]) -> Markup:
    key = labels.present(labels.FIELDS, shares)
    rows = [
        {"name": name, "text": label.text, "share": shares[name], "all": 1}
        | {"figure": words.percent(shares[name])}
        for name, label in key.items()
    ]
    fields = plot(rows).encode(alt.Y("text:N", sort=None, title=None).axis(labelColor=INK))
    whole = alt.X("all:Q", axis=None).scale(domain=[0, 1.22], nice=False)
    return svg(
        fields.mark_bar(height=12, color="#efede7").encode(whole)
        + fields.mark_bar(height=12).encode(colours(key), x="share:Q")
        + fields.mark_text(align="right").encode(x=alt.datum(1.22), text="figure:N"),
        height=22 * len(rows) + 4,
    )


def powers_of_ten(low: float, high: float) -> list[float]:
    first, last = math.floor(math.log10(low)), max(1, math.ceil(math.log10(high)))
    return [10.0**power for power in range(first, last + 1)]


def distribution(bins: Rows, threshold: int, noun: str) -> Markup:
    """Log-log. A range of sizes is drawn as the average for one size, which keeps the slope."""
    rows = [
        {
            "name": name,
            "size": math.sqrt(row["smallest_size"] * row["largest_size"]),
            "value": row[name] / (row["largest_size"] - row["smallest_size"] + 1),
        }
        for row in bins
        for name in labels.BUCKET_MEASURES
    ]
    widest = 1.3 * max(10, 3 * threshold, *(row["size"] for row in rows))
    values = [row["value"] for row in rows]
    levels = powers_of_ten(min(values), max(values))
    sizes = alt.Scale(type="log", domain=[0.8, widest], nice=False)
    x = alt.X("size:Q", scale=sizes, title=f"Distinct {noun}s in a group")
    steps = (1, 2, 5) if widest < 1000 else (1,)
    ticks = [power * step for power in powers_of_ten(1, widest) for step in steps]
    x = x.axis(values=ticks, labelExpr=SHORT_NUMBER, labelOverlap=False)
    y = alt.Y("value:Q", title=None).scale(type="log", domain=[levels[0], levels[-1]])
    marked = levels if len(levels) <= 8 else [n for n in levels if round(math.log10(n)) % 2 == 0]
    y = y.axis(values=marked, labelExpr=SHORT_NUMBER)
    edge = plot([{"size": max(0.8, threshold - 0.5), "left": 0.8}]).encode(x)
    note = alt.value(f"Threshold: {words.counted(threshold, noun)}")
    side: Any = "left" if threshold**2 < widest else "right"
    return svg(
        edge.mark_rect(color=RED, opacity=0.09).encode(x2="left:Q")
        + edge.mark_rule(color=RED, strokeDash=[4, 3])
        + edge.mark_text(align=side, baseline="bottom", y=-4, color=RED).encode(text=note)
        + plot(rows)
        .mark_line(strokeWidth=1.2, point={"size": 26})
        .encode(x, y, colours(labels.BUCKET_MEASURES)),
        height=260,
    )


def grid(cells: Rows) -> Markup:
    rows = [cell | {"figure": words.percent(cell["unsafe_share"])} for cell in cells]
    plain: dict[str, Any] = {"domain": False, "ticks": False, "labelColor": INK}
    table = plot(rows).encode(
        alt.X("min_pages:O", title="Fewest pages in a group").axis(orient="top", **plain),
        alt.Y("min_ips:O", title="Fewest IPs in a group").axis(**plain),
    )
    heat = alt.Color("unsafe_share:Q", legend=None).scale(range=["#eef6f4", "#5cada5"])
    return svg(
        table.mark_rect(stroke="white", strokeWidth=2).encode(heat)
        + table.mark_rect(filled=False, stroke=RED, strokeWidth=2.5).transform_filter(
            "datum.is_in_force"
        )
        + table.mark_text().encode(text="figure:N")
    )
