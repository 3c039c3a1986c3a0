"""Date a file by what is in it."""

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path

from datadiet.inputs.lines import DAMAGE, open_bytes
from datadiet.purge.span import Span, covering
from datadiet.purge.times import latest_in, scan

FIRST_CHUNK_BYTES = 2**14  # Enough to see that a recent file is recent.
CHUNK_BYTES = 2**20
STRAY_SHARE = 0.05
READ_ERRORS = (*DAMAGE, OverflowError, ValueError)


@dataclass(frozen=True)
class Contents:
    span: Span | None
    is_log: bool = False  # Most lines have a time, and so does the last.
    days: frozenset[date] = frozenset()


def date_contents(path: Path, cutoff: datetime) -> Contents:
    """Lines need not be in order, so all are read, unless one is later than `cutoff`."""
    with path.open("rb") as file:
        if file.read(4) == b"PAR1":
            return Contents(covering(parquet_spans(file)))
    with open_bytes(path) as stream:
        return date_lines(stream, cutoff)


def date_lines(stream: io.BufferedIOBase, cutoff: datetime) -> Contents:
    span, tail, size = None, b"", FIRST_CHUNK_BYTES
    lines_by_day: Counter[date] = Counter()
    undated = 0
    while text := stream.read(size) + stream.readline(CHUNK_BYTES):
        lines = scan(text)
        span = covering([span, *lines])
        if span and span.end > cutoff:
            return Contents(span, is_log=True)
        undated += lines[None]
        for moment in filter(None, lines):
            lines_by_day[moment.start.date()] += lines[moment]
        tail, size = (tail + text if len(text) < size else text), CHUNK_BYTES
    # A line that was cut off may have lost its time, so then the one before it may speak.
    rows = [line for line in tail.rstrip().splitlines() if not line.startswith(b"#")]
    ends_dated = any(map(latest_in, rows[-1 if tail.endswith(b"\n") else -2 :]))
    return Contents(span, lines_by_day.total() > undated and ends_dated, main_days(lines_by_day))


def main_days(lines_by_day: Counter[date]) -> frozenset[date]:
    """The days that a file mostly holds: all but those of a few stray lines."""
    days, left = set(), lines_by_day.total()
    most_strays = left * STRAY_SHARE
    for day, count in lines_by_day.most_common():
        if left > most_strays:
            days.add(day)
        left -= count
    return frozenset(days)


def parquet_spans(file: io.BufferedReader) -> Iterator[Span]:
    """The latest value of each date or time column, from the file's own statistics."""
    import pyarrow.parquet

    metadata = pyarrow.parquet.read_metadata(file)
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for column in map(group.column, range(group.num_columns)):
            statistics = column.statistics
            latest = statistics.max if statistics and statistics.has_min_max else None
            if isinstance(latest, datetime):
                yield Span.of(latest, latest)
            elif isinstance(latest, date):
                start = datetime.combine(latest, time())
                yield Span.of(start, start + timedelta(days=1))
            elif isinstance(latest, str) and latest[:4].isdigit():
                yield from filter(None, [latest_in(latest.encode())])
