"""One piece of raw events to staged files of retained ones, wherever the engine runs it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datadiet.events import gate, payloads, shapes
from datadiet.events.actions import Actions
from datadiet.events.columns import Columns, nest, sort
from datadiet.events.raw import Piece
from datadiet.events.retained import COMPRESSION
from datadiet.events.rules import DAY_COLUMN, AllowList, Key
from datadiet.store.tables import Part
from python_udfs.errors import DietError


@dataclass
class Receipt:
    """How many events of each table were written, and the columns that rounded an integer."""

    counts: dict[str, int] = field(default_factory=dict)
    rounded: set[tuple[str, Key]] = field(default_factory=set)


def rounds(texts: pa.Array, values: pa.Array) -> bool:
    if values.type != shapes.NUMBER:
        return False
    large = texts.filter(pc.greater_equal(pc.abs(values), float(shapes.LARGEST_EXACT)))
    return pc.match_substring_regex(large, r"^-?\d+$").true_count > 0


@dataclass(frozen=True)
class Sanitizer:
    allowlist: AllowList
    columns: Mapping[str, Columns]
    actions: Mapping[str, Actions]  # By period.
    stage: Path

    def folder(self, table: str, raw: Part) -> Path:
        return self.stage / table / str(raw)

    def with_text(self, changed: set[tuple[str, Key]]) -> Sanitizer:
        columns = {table: dict(its_columns) for table, its_columns in self.columns.items()}
        for table, key in changed:
            columns[table][key] = replace(columns[table][key], type=shapes.TEXT)
        return replace(self, columns=columns)

    def rows(
        self, piece: Piece, table: str, events: pa.RecordBatch, receipt: Receipt
    ) -> pa.RecordBatch:
        columns = self.columns[table]

        def has_column(found: shapes.Found) -> bool:
            column = columns.get(found.key)
            return column is not None and (
                found.type != shapes.NOTHING or pa.types.is_list(column.type)
            )

        arrays: dict[Key, pa.Array] = {(DAY_COLUMN,): piece.days(len(events))}
        for key, texts in payloads.extract(events, self.allowlist[table].root, has_column).items():
            if columns[key].action == "keep":
                arrays[key] = payloads.typed(texts, columns[key].type)
                if rounds(texts, arrays[key]):
                    receipt.rounded.add((table, key))
            else:
                arrays[key] = self.actions[piece.part.period].apply(columns[key].action, texts)
        rows = nest(arrays, columns)
        if offence := next(gate.row_offences(rows, table, self.allowlist), None):
            raise DietError(f"The audit refused events_sanitized: {offence}.")
        return rows

    def write(self, piece: Piece) -> Receipt:
        kept, receipt = defaultdict(list), Receipt()
        for table, events in piece.batches("payload", "shape"):
            kept[table].append(self.rows(piece, table, events, receipt))
        for table, batches in kept.items():
            folder = self.folder(table, piece.part)
            folder.mkdir(parents=True, exist_ok=True)
            file = folder / f"{piece.file.stem}-{piece.row_groups[0]}.parquet"
            pq.write_table(sort(pa.Table.from_batches(batches)), file, compression=COMPRESSION)
            receipt.counts[table] = sum(map(len, batches))
        return receipt
