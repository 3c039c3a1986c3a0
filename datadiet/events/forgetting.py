"""What plain `datadiet forget` removes: all that is retained and would no longer be kept."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datadiet.events import gate, personal, raw, retained, shapes
from datadiet.events.actions import cut_times
from datadiet.events.columns import Columns, flatten, nest, sort, with_texts
from datadiet.events.retained import MapPieces, RetainedTable, in_turn
from datadiet.events.rules import AllowList, Key, Rule, key_of
from datadiet.store.commit import Commit
from datadiet.store.home import Home
from datadiet.store.tables import File, Part
from python_udfs.functions.distinct import map_distinct

type Cleaned = Mapping[tuple[Key, str], str]


def doubled(held: RetainedTable) -> set[Part]:
    """Parts that no accounting covers, of days that were then loaded again at least as large."""
    if not (parts := gate.unaccounted(held)):
        return set()
    sizes = held.table.row_counts()
    again = [part for part in sizes if part not in parts]

    def size(some: Any, period: str) -> int:
        return sum(sizes[part] for part in some if part.period == period)

    return {part for part in parts if 0 < size(parts, part.period) <= size(again, part.period)}


def older_findings(held: RetainedTable, root: Rule, map_pieces: MapPieces) -> gate.Findings:
    """What a table holds from format 1 that today's rules would not keep."""
    found = gate.inspect(held, root, map_pieces, older=True)
    whys = (retained.is_outdated(root, column) for column in held.columns.values())
    found.offences |= {f"{held.name}: {why}" for why in whys if why}
    if days := {part.period[:10] for part in doubled(held)}:
        found.offences.add(
            f"{held.name}: the events of {len(days):,} days from {min(days)} on were retained "
            "a second time after a restore"
        )
    return found


@dataclass
class Removal:
    """Of one table."""

    held: RetainedTable
    listed: AllowList

    def __post_init__(self) -> None:
        self.unlisted = dict(self.held.unlisted(self.listed))
        self.older = gate.Findings()
        if () not in self.unlisted:
            self.root = self.listed[self.held.name].root
            self.older = older_findings(self.held, self.root, in_turn)

    def is_cut(self, key: Key) -> bool:
        """Times that were kept whole, or by the hour, need not go to become hours or days."""
        column = self.held.columns.get(key)
        is_finer = column and column.action in ("keep", "hour") and column.type in shapes.NAMES
        return bool(is_finer) and self.root.action_at(key) in shapes.TIME_RESULTS

    def reasons(self) -> list[str]:
        days = sorted(part.period[:10] for part in self.held.table.parts) or ["none"]
        unlisted = [
            why + ", so its times are cut down" * bool(key and self.is_cut(key))
            for key, why in self.unlisted.items()
        ]
        return [
            f"{why} ({days[0]} to {days[-1]})" for why in unlisted + sorted(self.older.offences)
        ]

    def columns(self) -> Columns:
        columns = {}
        for key, column in self.held.columns.items():
            if self.is_cut(key) and (action := self.root.action_at(key)):
                columns[key] = replace(column, action=action, type=shapes.TIME_RESULTS[action])
            elif key not in self.unlisted and not retained.is_outdated(self.root, column):
                columns[key] = column
        return columns

    def apply(self) -> None:
        held = self.held
        if () in self.unlisted:
            (commit := Commit(held.home)).removals.append(held.table.folder)
            commit.apply()
            return
        held.drop(doubled(held))
        columns, commit = self.columns(), Commit(held.home)
        for file in held.table.files:
            draft = commit.draft(held.table)
            pq.write_table(self.rows(file, columns), draft, compression=retained.COMPRESSION)
            commit.replace(held.table, file, draft, file.runs)
        # The next run fills in what the raw events and the list still allow.
        rules = "" if self.unlisted else held.record["rules"]
        schema, draft = held.schema_with(columns, rules=rules, older=[]), commit.draft(held.table)
        pq.write_table(schema.empty_table(), draft)
        commit.moves.append((draft, held.table.schema_file))
        commit.apply()

    def rows(self, file: File, columns: Columns) -> pa.Table:
        """Rows are sorted anew, as their old order would show the old values."""
        parts = []
        for part, rows in raw.runs_of(file):
            own_ips = self.older.own_ips.get(Part(part.period, part.number))
            cleaned = own_ips.offenders() if own_ips else {}
            changed = [self.changed(batch, columns, cleaned) for batch in rows.to_batches()]
            parts.append(sort(pa.Table.from_batches(changed)))
        return pa.concat_tables(parts)

    def changed(self, rows: pa.RecordBatch, columns: Columns, cleaned: Cleaned) -> pa.RecordBatch:
        def clean(names: Key, texts: pa.Array, _: np.ndarray) -> pa.Array:
            if cleaned:
                texts = map_distinct(texts, lambda t: cleaned.get((names, t), t), pa.string())
            is_kept = columns[key_of(names)].action == "keep"
            return personal.without_emails(texts) if is_kept else texts

        arrays = flatten(rows)
        for key in filter(self.is_cut, columns):
            arrays[key] = cut_times(pc.cast(arrays[key], shapes.TEXT), columns[key].action)
        return with_texts(nest(arrays, columns), clean)


def planned(home: Home, settings: Mapping[str, Any]) -> list[Removal]:
    tables = retained.retained_tables(home)
    listed = retained.list_in_force(home, settings) if tables else {}
    return [removal for held in tables if (removal := Removal(held, listed)).reasons()]


def removals(home: Home, settings: Mapping[str, Any]) -> list[str]:
    """A sentence for each thing that `remove` would take away."""
    return [why for removal in planned(home, settings) for why in removal.reasons()]


def remove(home: Home, settings: Mapping[str, Any]) -> None:
    for held in retained.retained_tables(home):
        held.finish(in_turn)
    for removal in planned(home, settings):
        removal.apply()
