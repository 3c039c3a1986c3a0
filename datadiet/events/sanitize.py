"""One piece of raw events to staged files of retained ones, wherever the engine runs it."""

import itertools
import uuid
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.events import gate, raw, redaction
from datadiet.events.actions import Actions
from datadiet.events.columns import Columns, nest, sort
from datadiet.events.retained import COMPRESSION
from datadiet.events.rules import DAY_COLUMN, AllowList, Key
from datadiet.events.shapes import Found
from datadiet.events.values import Reading
from datadiet.store.forgotten import Forgotten
from datadiet.store.tables import File, Part
from python_udfs.errors import DietError


@dataclass
class Receipt:
    """What was written of one table. The files' runs name raw parts."""

    files: list[File] = field(default_factory=list)
    misfits: Counter[Found] = field(default_factory=Counter)
    redacted: Counter[Key] = field(default_factory=Counter)

    def add(self, other: Receipt) -> None:
        self.files += other.files
        self.misfits.update(other.misfits)
        self.redacted.update(other.redacted)


@dataclass(frozen=True)
class Sanitizer:
    allowlist: AllowList
    columns: Mapping[str, Columns]
    actions: Mapping[str, Actions]  # By period.
    forgotten: Forgotten
    stage: Path

    def rows(
        self, part: Part, table: str, events: pa.RecordBatch, receipt: Receipt
    ) -> pa.RecordBatch:
        root, columns = self.allowlist[table].root, self.columns[table]
        arrays = Reading(root, columns, self.actions[part.period].apply, receipt.misfits).arrays(
            events
        )
        whole = nest(arrays | {(DAY_COLUMN,): raw.days(part, len(events))}, columns)
        rows = self.forgotten.hide(redaction.redact(whole, events, root, receipt.redacted))
        own_ips = redaction.OwnIps(root)
        own_ips.add_retained(rows)
        if own_ips.surplus:
            own_ips.add_raw(whole, events)
        found = itertools.chain(
            gate.row_offences(rows, table, root), gate.ip_offences(table, own_ips)
        )
        if offence := next(found, None):
            raise DietError(f"The audit refused events_sanitized: {offence}.")
        return rows

    def write(self, piece: raw.Piece) -> dict[str, Receipt]:
        """A file for each table and month."""
        receipts: dict[str, Receipt] = defaultdict(Receipt)
        kept: dict[tuple[str, str], dict[Part, list[pa.RecordBatch]]] = defaultdict(dict)
        for part, table, events in piece.batches("payload", "shape"):
            rows = self.rows(part, table, events, receipts[table])
            kept[table, part.period[:7]].setdefault(part, []).append(rows)
        for (table, _), batches in kept.items():
            parts = {part: sort(pa.Table.from_batches(batches[part])) for part in sorted(batches)}
            path = self.stage / f"{uuid.uuid4()}.parquet"
            pq.write_table(pa.concat_tables(parts.values()), path, compression=COMPRESSION)
            receipts[table].files.append(File(path, [(p, len(rows)) for p, rows in parts.items()]))
        return dict(receipts)
