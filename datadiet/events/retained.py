"""The folders under `retained/events_sanitized/`: a table of parts for each event table.

All files of a table have one schema, so that any reader can take them together. Its schema file
also records the action behind each column.
"""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.events.columns import Column, Columns, flatten, leaves, nest, schema_of
from datadiet.events.rules import AllowList, Key, key_of
from datadiet.events.shapes import LARGEST_EXACT, NUMBER, TEXT, WHOLE
from datadiet.store import files
from datadiet.store.commit import Commit
from datadiet.store.home import Home
from datadiet.store.tables import Part
from python_udfs.errors import DietError

GROUP = "events_sanitized"
COMPRESSION = "zstd"
type MapPieces = Callable[[Sequence[Any], Callable[[Any], Any]], list[Any]]


def in_turn(pieces: Sequence[Any], function: Callable[[Any], Any]) -> list[Any]:
    return list(map(function, pieces))


def conform(columns: Columns, file: Path) -> None:
    """Rewrite a file that has other columns than its table."""
    schema = schema_of(columns)

    def write(draft: Path) -> None:
        with pq.ParquetWriter(draft, schema, compression=COMPRESSION) as writer:
            for rows in old.iter_batches():
                writer.write(nest(flatten(rows), columns))

    with pq.ParquetFile(file) as old:
        if old.schema_arrow != schema:
            files.replace_file(file, write)


def largest_integer(file: Path, key: Key) -> int:
    """By size, from the footer."""
    footer = pq.read_metadata(file)
    groups = map(footer.row_group, range(footer.num_row_groups))
    chunks = (group.column(n) for group in groups for n in range(group.num_columns))
    found = (c.statistics for c in chunks if c.path_in_schema.lower() == ".".join(key))
    return max((max(-s.min, s.max) for s in found if s and s.has_min_max), default=0)


class RetainedTable:
    def __init__(self, home: Home, name: str) -> None:
        self.home, self.name = home, name
        self.table = home.table("retained", f"{GROUP}/{name}")
        self.unsettled = self.table.folder / "_unsettled"
        self.record: dict[str, Any] = {"revision": 0, "rules": "", "is_located": False}
        self.columns: dict[Key, Column] = {}
        if self.table.schema_file.exists():
            self.read_schema()

    def read_schema(self) -> None:
        schema = pq.read_schema(self.table.schema_file)
        self.record = json.loads(schema.metadata[b"datadiet"])
        types = {key_of(n): array.type for n, array in leaves(pa.nulls(0, pa.struct(schema)))}
        for names, action in self.record["actions"]:
            self.columns[key_of(names)] = Column(tuple(names), action, types[key_of(names)])

    def declare(self, columns: Columns, **record: Any) -> None:
        """The commit point of a change of columns. `settle` then brings the files in line."""
        if columns != self.columns and self.table.parts:
            self.unsettled.touch()
        self.columns = dict(columns)
        self.record |= record | {"actions": [(c.names, c.action) for c in columns.values()]}
        empty = (
            schema_of(columns).with_metadata({"datadiet": json.dumps(self.record)}).empty_table()
        )
        files.replace_file(self.table.schema_file, partial(pq.write_table, empty))

    def stored_files(self) -> list[Path]:
        return [file.path for file in self.table.files]

    def kept_exact(self, columns: Columns) -> Columns:
        """Integers that a double would round widen to text, so that no event ruins old ids."""
        return {
            key: replace(column, type=TEXT)
            if key in self.columns
            and (self.columns[key].type, column.type) == (WHOLE, NUMBER)
            and any(largest_integer(file, key) > LARGEST_EXACT for file in self.stored_files())
            else column
            for key, column in columns.items()
        }

    def current_parts(self) -> dict[Part, Part]:
        """For each raw part, the latest that was made of it."""
        return {Part(part.period, part.number): part for part in sorted(self.table.parts)}

    def settle(self, map_pieces: MapPieces) -> None:
        """Finish what a commit, or a crash in one, has left."""
        if superseded := self.table.parts - set(self.current_parts().values()):
            (commit := Commit(self.home)).drop(self.table, superseded)
            commit.apply()
        if self.unsettled.exists():
            map_pieces(self.stored_files(), partial(conform, self.columns))
            self.unsettled.unlink()

    def remove(self, keys: Collection[Key]) -> None:
        """For good. The next run fills in again what raw events and the list still allow."""
        if () in keys:
            self.home.stage.mkdir(exist_ok=True)
            files.remove(self.table.folder.rename(self.home.stage / f"removed-{self.name}"))
        else:
            self.declare({k: c for k, c in self.columns.items() if k not in keys}, rules="")
            self.settle(in_turn)

    def unlisted(self, allowlist: AllowList) -> Iterator[tuple[Key, str]]:
        """What is held and no longer allowed, with why. The empty key is the whole table."""
        if self.name not in allowlist:
            yield (), f"the table {self.name} is not listed"
            return
        for key, column in sorted(self.columns.items()):
            action = allowlist[self.name].root.action_at(key)
            if action != column.action:
                now = f"is listed as {action}" if action else "is not listed"
                name = ".".join((self.name, *column.names))
                yield key, f"{name} was retained as {column.action}, and {now}"


def retained_tables(home: Home) -> list[RetainedTable]:
    schemas = sorted((home.path / "retained" / GROUP).glob("*/empty.parquet"))
    return [RetainedTable(home, file.parent.name) for file in schemas]


def refuse_unlisted(home: Home, allowlist: AllowList) -> None:
    if found := [why for held in retained_tables(home) for _, why in held.unlisted(allowlist)]:
        raise DietError(
            f"The allow-list no longer allows all that is retained: {'; '.join(found)}. Nothing "
            "was removed. List it as before, or remove it for good with `datadiet forget`."
        )


def saved_allowlist(home: Home) -> Path:
    """A copy of the list that the last run went by, so that the gate needs only the home."""
    return home.path / "retained" / GROUP / "_allowlist.yaml"
