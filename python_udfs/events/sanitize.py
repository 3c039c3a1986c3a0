"""One piece of raw events to staged files of retained ones, wherever the engine runs it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from python_udfs.errors import DietError
from python_udfs.events import gate, payloads, shapes
from python_udfs.events.actions import Actions
from python_udfs.events.columns import Columns, nest, sort
from python_udfs.events.raw import Piece
from python_udfs.events.retained import COMPRESSION
from python_udfs.events.rules import DAY_COLUMN, AllowList, Key
from python_udfs.storage.tables import Part


@dataclass(frozen=True)
class Sanitizer:
    allowlist: AllowList
    columns: Mapping[str, Columns]
    actions: Mapping[str, Actions]  # By period.
    stage: Path

    def folder(self, table: str, raw: Part) -> Path:
        return self.stage / table / str(raw)

    def rows(self, piece: Piece, table: str, events: pa.RecordBatch) -> pa.RecordBatch:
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
            else:
                arrays[key] = self.actions[piece.part.period].apply(columns[key].action, texts)
        rows = nest(arrays, columns)
        if offence := next(gate.row_offences(rows, table, self.allowlist), None):
            raise DietError(f"The audit refused events_sanitized: {offence}.")
        return rows

    def write(self, piece: Piece) -> dict[str, int]:
        """Returns the number of events written for each table."""
        kept = defaultdict(list)
        for table, events in piece.batches("payload", "shape"):
            kept[table].append(self.rows(piece, table, events))
        for table, batches in kept.items():
            folder = self.folder(table, piece.part)
            folder.mkdir(parents=True, exist_ok=True)
            file = folder / f"{piece.file.stem}-{piece.row_groups[0]}.parquet"
            pq.write_table(sort(pa.Table.from_batches(batches)), file, compression=COMPRESSION)
        return {table: sum(map(len, batches)) for table, batches in kept.items()}
