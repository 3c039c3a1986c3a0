"""The stored raw events, cut into pieces that an engine can hand out."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datadiet.store import files, periods
from datadiet.store.jobs import Planner
from datadiet.store.tables import Part

PIECE_ROWS = 250_000
BATCH_ROWS = 65_536
BATCH_BYTES = 32 << 20


@dataclass(frozen=True)
class Piece:
    """The events of some tables in some row groups of one raw part."""

    part: Part
    file: Path
    row_groups: tuple[int, ...]
    tables: frozenset[str]

    def batches(self, *columns: str) -> Iterator[tuple[str, pa.RecordBatch]]:
        with pq.ParquetFile(self.file, read_dictionary=["event_table", "shape"]) as file:
            for group in self.row_groups:
                if self.tables_in(file.read_row_group(group, ["event_table"])):
                    size = file.metadata.row_group(group)
                    fitting = BATCH_BYTES * size.num_rows // size.total_byte_size + 1
                    wanted = ["event_table", *columns]
                    for rows in file.iter_batches(min(BATCH_ROWS, fitting), [group], wanted):
                        yield from self.split(rows)

    def split(self, rows: pa.RecordBatch) -> Iterator[tuple[str, pa.RecordBatch]]:
        for table in self.tables_in(rows):
            chosen = pc.equal(rows["event_table"], table)
            yield table, rows.filter(chosen) if chosen.false_count else rows

    def tables_in(self, rows: pa.RecordBatch | pa.Table) -> frozenset[str]:
        return self.tables.intersection(pc.unique(rows["event_table"]).to_pylist())

    def days(self, length: int) -> pa.Array:
        return pa.repeat(pa.scalar(periods.start(self.part.period), pa.timestamp("us")), length)


def pieces(planner: Planner, part: Part, tables: frozenset[str]) -> Iterator[Piece]:
    for file in files.parquet_files(planner.table("stg_events").path(part)):
        footer = pq.read_metadata(file)
        step = max(1, PIECE_ROWS * footer.num_row_groups // max(1, footer.num_rows))
        groups = tuple(range(footer.num_row_groups))
        for first in groups[::step]:
            yield Piece(part, file, groups[first : first + step], tables)


@functools.lru_cache(maxsize=10_000)
def counted_tables(file: Path, modified: int) -> list[str]:
    return pq.ParquetFile(file).read(["event_table"])[0].to_pylist()


def tables_by_part(planner: Planner) -> Iterator[tuple[Part, str]]:
    """Which tables each raw part has events of, from the accounting and so without a scan."""
    accounting = planner.table("event_accounting")
    for part in sorted(accounting.parts & planner.table("stg_events").parts):
        if periods.is_dated(part.period):
            for file in files.parquet_files(accounting.path(part)):
                for table in counted_tables(file, file.stat().st_mtime_ns):
                    yield part, table
