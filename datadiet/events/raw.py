"""The stored raw events, cut into pieces that an engine can hand out."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datadiet.events import shapes
from datadiet.store import periods
from datadiet.store.home import Home
from datadiet.store.tables import File, Part, Table

PIECE_ROWS = 250_000
BATCH_ROWS = 65_536
BATCH_BYTES = 32 << 20
# For each raw part, the event tables that something is to be done for.
type Wanted = Mapping[Part, Collection[str]]


def stored(home: Home) -> Table:
    return home.table("private", "stg_events")


def accounting(home: Home) -> Table:
    return home.table("retained", "event_accounting")


def runs_of(file: File) -> Iterator[tuple[Part, pa.Table]]:
    """The rows of a lasting file, part by part."""
    with pq.ParquetFile(file.path) as opened:
        rows = opened.read()
    for part, count in file.runs:
        yield part, rows[:count]
        rows = rows[count:]


def rows_by_part(table: Table, parts: Collection[Part]) -> Iterator[tuple[Part, pa.Table]]:
    return (run for file in table.files_of(parts) for run in runs_of(file) if run[0] in parts)


def accounted(home: Home, parts: Collection[Part]) -> Counter[tuple[Part, str]]:
    """How many events some parts of `event_accounting` have of each table."""
    counts: Counter[tuple[Part, str]] = Counter()
    for part, rows in rows_by_part(accounting(home), parts):
        for row in rows.select(["event_table", "event_count"]).to_pylist():
            counts[part, row["event_table"]] += row["event_count"]
    return counts


def tables_by_part(home: Home) -> dict[Part, set[str]]:
    """The tables that each raw part may have events of, from the accounting and so without a
    scan. A part of the accounting is numbered like the last raw part that it counts."""
    days = {part.period for part in stored(home).parts if periods.is_dated(part.period)}
    counted = sorted(part for part in accounting(home).parts if part.period in days)
    tables, by_day = defaultdict(set), defaultdict(list)
    for part, table in accounted(home, set(counted)):
        tables[part].add(table)
    for part in counted:
        by_day[part.period].append(part)
    return {
        part: tables[covering[0]]
        for part in sorted(stored(home).parts)
        if (covering := [some for some in by_day[part.period] if some.number >= part.number])
    }


def days(part: Part, length: int) -> pa.Array:
    return pa.repeat(pa.scalar(periods.start(part.period), shapes.TIME), length)


def by_day_and_table(rows: pa.RecordBatch) -> Iterator[tuple[str | None, str, pa.RecordBatch]]:
    """The period is None for unreadable events."""
    for start in pc.unique(rows["period_start"]):
        column = rows["period_start"]
        is_of_day = pc.equal(column, start) if start.is_valid else column.is_null()
        day = rows if is_of_day.true_count == len(rows) else rows.filter(is_of_day)
        period = periods.name(start.as_py()) if start.is_valid else None
        for table in pc.unique(day["event_table"]).to_pylist():
            chosen = pc.equal(day["event_table"], table)
            yield period, table, day.filter(chosen) if chosen.false_count else day


def read_batches(
    file: pq.ParquetFile, group: int, columns: list[str] | None
) -> Iterator[pa.RecordBatch]:
    size = file.metadata.row_group(group)
    fitting = BATCH_BYTES * size.num_rows // max(1, size.total_byte_size) + 1
    return file.iter_batches(min(BATCH_ROWS, fitting), [group], columns)


@dataclass(frozen=True)
class Piece:
    """Some row groups of one raw file, in which each period is one part."""

    file: Path
    row_groups: tuple[int, ...]
    wanted: Wanted

    def batches(
        self, *columns: str, with_copies: bool = False
    ) -> Iterator[tuple[Part, str, pa.RecordBatch]]:
        """Copies are the events that were retained before their first raw rows were lost."""
        parts: dict[str | None, Part] = {part.period: part for part in self.wanted}
        tables = set[str]().union(*self.wanted.values())
        names = ["period_start", "event_table", "is_retained", *columns]
        with pq.ParquetFile(self.file, read_dictionary=["event_table", "shape"]) as file:
            for group in self.row_groups:
                there = pc.unique(file.read_row_group(group, ["event_table"])[0]).to_pylist()
                for rows in read_batches(file, group, names) if tables.intersection(there) else []:
                    if not with_copies and rows["is_retained"].true_count:
                        rows = rows.filter(pc.invert(rows["is_retained"]))
                    for period, table, events in by_day_and_table(rows):
                        if period in parts and table in self.wanted[parts[period]]:
                            yield parts[period], table, events


def pieces(home: Home, wanted: Wanted) -> list[Piece]:
    found = []
    for file in stored(home).files_of(wanted):
        footer = pq.read_metadata(file.path)
        step = max(1, PIECE_ROWS * footer.num_row_groups // max(1, footer.num_rows))
        groups = tuple(range(footer.num_row_groups))
        own = {part: wanted[part] for part in file.parts if part in wanted}
        found += [Piece(file.path, groups[first : first + step], own) for first in groups[::step]]
    return found
