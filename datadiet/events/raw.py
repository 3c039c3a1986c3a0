"""The stored raw events, cut into pieces that an engine can hand out."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datadiet.store import periods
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
                    wanted = ["event_table", "period_start", *columns]
                    for rows in file.iter_batches(min(BATCH_ROWS, fitting), [group], wanted):
                        is_ours = pc.equal(rows["period_start"], self.days(1)[0])
                        yield from self.split(rows.filter(is_ours) if is_ours.false_count else rows)

    def split(self, rows: pa.RecordBatch) -> Iterator[tuple[str, pa.RecordBatch]]:
        for table in self.tables_in(rows):
            chosen = pc.equal(rows["event_table"], table)
            yield table, rows.filter(chosen) if chosen.false_count else rows

    def tables_in(self, rows: pa.RecordBatch | pa.Table) -> frozenset[str]:
        return self.tables.intersection(pc.unique(rows["event_table"]).to_pylist())

    def days(self, length: int) -> pa.Array:
        return pa.repeat(pa.scalar(periods.start(self.part.period), pa.timestamp("us")), length)


def pieces(planner: Planner, part: Part, tables: frozenset[str]) -> Iterator[Piece]:
    for file, _ in planner.table("stg_events").files_of([part]):
        footer = pq.read_metadata(file)
        step = max(1, PIECE_ROWS * footer.num_row_groups // max(1, footer.num_rows))
        groups = tuple(range(footer.num_row_groups))
        for first in groups[::step]:
            yield Piece(part, file, groups[first : first + step], tables)


def tables_by_part(planner: Planner) -> Iterator[tuple[Part, str]]:
    """Which tables each raw part has events of."""
    raw = planner.table("stg_events")
    for file in raw.files:
        rows = pq.ParquetFile(file.path).read(["period_start", "event_table"])
        by_period = {part.period: part for part in file.parts}
        for row in rows.group_by(rows.column_names).aggregate([]).drop_null().to_pylist():
            yield by_period[periods.name(row["period_start"])], row["event_table"]
