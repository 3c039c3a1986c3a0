"""Date a file or folder by its path: partition folders, and dates in names."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from datadiet.purge.span import Span, covering

UNITS = ("year", "month", "day", "hour")
PARTITION = re.compile(rf"({'|'.join(UNITS)})=(\d+)", re.IGNORECASE)
# Ids and hashes are cut out first, since their digits can look like a date.
IDENTIFIER = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{8,}", re.IGNORECASE
)
YEAR = r"(?<!\d)(20\d\d)"
DATES = (
    re.compile(YEAR + r"[-_.](\d\d?)[-_.](\d\d?)(?!\d)"),
    re.compile(YEAR + r"(\d\d)(\d\d)(?:\d\d){0,3}(?!\d)"),
    re.compile(r"(?<!\d[-_.])" + YEAR + r"-(\d\d)(?![-_.]?\d)"),
)
DATE_FOLDERS = re.compile(r"(?<![^/])(20\d\d)/(\d\d)/(\d\d)(?![^/])")
YEAR_LAST = re.compile(r"(?<!\d)(?<!\d[-_.])\d\d?([-_.])\d\d?\1(20\d\d)(?!\d)")


def date_path(path: Path, root: Path) -> Span | None:
    """The path's period. A finer date narrows it, and of two that disagree the later one wins.

    Raises ValueError for an impossible or ambiguous date. Of `root` and above, only partitions
    count: a folder called backup-2020-01-01 says nothing about the logs a user points at inside it.
    """
    span = date_partitions(path.parts)
    for name in DATE_FOLDERS.sub(r"\1-\2-\3", path.relative_to(root).as_posix()).split("/"):
        if named := date_name(name):
            span = named if not span or span.holds(named) or named.end > span.end else span
    return span


def date_partitions(names: Sequence[str]) -> Span | None:
    found = [match for name in names if (match := PARTITION.fullmatch(name))]
    values = {match[1].lower(): int(match[2]) for match in found}
    if len(values) < len(found):
        raise ValueError("a partition is given twice")
    numbers = []
    for unit in UNITS:
        if unit not in values:
            break
        numbers.append(values[unit])
    return period(numbers) if numbers else None


def date_name(name: str) -> Span | None:
    name = IDENTIFIER.sub(" ", name)
    if YEAR_LAST.search(name):
        raise ValueError("the day or the month may come first")
    dates = (numbers for pattern in DATES for numbers in pattern.findall(name))
    return covering(period([int(number) for number in numbers]) for numbers in dates)


def period(numbers: Sequence[int]) -> Span:
    """The year, month, day or hour that one to four numbers name."""
    year, month, day, hour = *numbers, *(1, 1, 0)[len(numbers) - 1 :]
    if not 1970 <= year < 9999 or max(month, day, hour) > 31:  # year=26 is not antiquity.
        raise ValueError("not a date")
    start = datetime(year, month, day, hour)
    ends = (
        datetime(year + 1, 1, 1),
        datetime(year + month // 12, month % 12 + 1, 1),
        start + timedelta(days=1),
        start + timedelta(hours=1),
    )
    return Span.of(start, ends[len(numbers) - 1])
