"""Spans of whole UTC days, and the days that have no logs."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

from datadiet.report import words
from datadiet.report.catalog import Marts
from datadiet.store import files
from datadiet.store.home import home_path

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Days:
    first: date
    last: date

    def __len__(self) -> int:
        return (self.last - self.first).days + 1

    def __str__(self) -> str:
        return words.days(self.first, self.last)

    def hold(self, column: str = "day") -> str:
        """A condition in SQL, on a column of dates or times."""
        return f"{column}::date between '{self.first}' and '{self.last}'"

    def overlap(self, other: Days) -> Days | None:
        first, last = max(self.first, other.first), min(self.last, other.last)
        return Days(first, last) if first <= last else None

    def latest(self, count: int) -> Days:
        return Days(self.last - DAY * (min(count, len(self)) - 1), self.last)

    @property
    def before(self) -> Days:
        """As many days again, ending where these begin."""
        return Days(self.first - DAY * len(self), self.first - DAY)


ALWAYS = Days(date.min, date.max)


def days_of(marts: Marts, rows: str, column: str = "day") -> Days | None:
    found = marts.row(
        f"select min({column})::date as first, max({column})::date as last from {rows}"
    )
    return Days(**found) if found["first"] else None


def between(days: set[date]) -> list[Days]:
    """The spans that these days leave out."""
    pairs = pairwise(sorted(days))
    return [Days(day + DAY, later - DAY) for day, later in pairs if later - day > DAY]


def gaps(marts: Marts, touching: Days = ALWAYS, forgotten_too: bool = False) -> list[Days]:
    """The spans without a single request, between the first request and the last. Days that
    `datadiet forget` removed are no sign of missing logs."""
    logged = marts.rows("""
        select distinct period_start::date as day from request_accounting
        where period_start is not null""")
    state = {} if forgotten_too else files.read_json(home_path() / "state.json")
    forgotten = map(date.fromisoformat, state.get("forgotten_days", []))
    return list(filter(touching.overlap, between({*(row["day"] for row in logged), *forgotten})))


def name_gaps(found: list[Days], most: int = 3) -> str:
    earlier = [words.counted(len(found) - most, "earlier gap")] if len(found) > most else []
    return words.listed([*map(str, found[-most:]), *earlier])
