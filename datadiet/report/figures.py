"""The two shapes that most figures have: a ranking, and a series over time."""

from dataclasses import dataclass
from datetime import date

from datadiet.report.catalog import Marts, Row
from datadiet.report.days import Days

TOP = 10
MOST_DAILY_STEPS = 190
REDACTED = "Redacted"


@dataclass(frozen=True)
class Ranking:
    """`rows` have a `name`, a `count` and a `share` of `total`. `Redacted` is not among them.
    A path that is not known is counted under its folder, such as `/blog/*`."""

    rows: list[Row]
    total: int
    redacted: int
    in_folders: int

    def __bool__(self) -> bool:
        return bool(self.total)

    @property
    def others(self) -> int:
        return self.total - self.redacted - sum(row["count"] for row in self.rows)

    def count(self, name: str) -> int:
        return sum(row["count"] for row in self.rows if row["name"] == name)


@dataclass(frozen=True)
class Series:
    """Each name has a value for each step, or None where it has no rows."""

    step: str
    starts: list[date]
    values: dict[str, list[float | None]]


def ranking(marts: Marts, rows: str, name: str, count: str, top: int = TOP, **more: str) -> Ranking:
    """`more` gives further aggregates for each name."""
    found = marts.rows(f"""
        with counts as materialized (
            select {name} as ranked, sum({count})::bigint as count
                {"".join(f", {sql} as {key}" for key, sql in more.items())}
            from {rows} group by 1
        )
        select * rename (ranked as name), (select sum(count) from counts) as total,
            (select coalesce(sum(count), 0) from counts where ranked like '%/*') as in_folders
        from counts where count > 0
        order by ranked != '{REDACTED}', count desc, ranked limit {top + 1}""")
    total, in_folders = (found[0][key] if found else 0 for key in ("total", "in_folders"))
    named = [row | {"share": row["count"] / total} for row in found if row["name"] != REDACTED]
    redacted = sum(row["count"] for row in found if row["name"] == REDACTED)
    return Ranking(named[:top], total, redacted, in_folders)


def series(marts: Marts, days: Days, rows: str, name: str, value: str, time: str = "day") -> Series:
    step = "day" if len(days) <= MOST_DAILY_STEPS else "month"
    steps = marts.rows(f"""
        select generate_series::date as start
        from generate_series(date_trunc('{step}', date '{days.first}'), date '{days.last}',
            interval 1 {step})""")
    found = marts.rows(f"""
        select date_trunc('{step}', {time})::date as start, {name} as name,
            ({value})::double as value
        from {rows} where {days.hold(time)} group by 1, 2""")
    starts = [row["start"] for row in steps]
    cells = {(row["name"], row["start"]): row["value"] for row in found}
    names = sorted({row["name"] for row in found})
    return Series(step, starts, {n: [cells.get((n, start)) for start in starts] for n in names})
