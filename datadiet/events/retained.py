"""The folders under `retained/events_sanitized/`: a table of parts for each event table.

All files of a table have one schema, so that any reader can take them together. Its schema file
also records the action behind each column.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datadiet.events import allowlist, shapes
from datadiet.events.columns import Column, Columns, flatten, leaves, nest, schema_of
from datadiet.events.rules import DAY_COLUMN, AllowList, Key, Rule, key_of, names_an_ip
from datadiet.store import files
from datadiet.store.commit import Commit
from datadiet.store.home import Home
from datadiet.store.tables import SCHEMA_FILE, Part
from python_udfs.errors import DietError

GROUP = "events_sanitized"
COMPRESSION = "zstd"
type MapPieces = Callable[[Sequence[Any], Callable[[Any], Any]], list[Any]]


def in_turn(pieces: Sequence[Any], function: Callable[[Any], Any]) -> list[Any]:
    return list(map(function, pieces))


def version(revision: int) -> str:
    """A part's version is the revision of the rules that it was made by."""
    return f"v{revision:06}"


def revision_of(part: Part) -> int:
    return int(part.version[1:])


def is_older(part: Part) -> bool:
    """Whether format 1 made a part, which is then held only to the rules of that time."""
    return part.version.startswith("r")


def is_outdated(root: Rule, column: Column) -> str:
    """Why a column that format 1 could keep by the same list is no longer kept, if it is not."""
    key = key_of(column.names)
    whole = next(
        (key[:n] for n in column.lists if (r := root.at(key[:n])) and r.action == "keep"), None
    )
    if whole or pa.types.is_struct(shapes.innermost(column.type)):
        return f"{'.'.join(whole or key)} keeps objects whose keys are not listed"
    if column.action == "keep" and names_an_ip(key[-1]):
        return f"{'.'.join(key)} keeps IP addresses"
    is_chosen = (rule := root.at(key)) and not rule.place
    if is_chosen and not all(map(shapes.can_name_a_column, column.names)):
        return "a column below keep_all is named after an address, or has no fit name"
    return ""


def columns_of(schema: pa.Schema, actions: Mapping[Key, str]) -> dict[Key, Column]:
    return {
        key_of(names): Column(names, actions.get(key_of(names), "keep"), array.type, lists)
        for names, lists, array in leaves(pa.array([], pa.struct(schema)))
        if names != (DAY_COLUMN,) and array.type != shapes.ITEMS
    }


def conform(columns: Columns, path: Path) -> None:
    """The rows stay in their order, by which they belong to their parts."""
    schema = schema_of(columns)

    def write(draft: Path) -> None:
        with pq.ParquetWriter(draft, schema, compression=COMPRESSION) as writer:
            for rows in old.iter_batches():
                writer.write(nest(flatten(rows), columns))

    with pq.ParquetFile(path) as old:
        if old.schema_arrow != schema:
            files.replace_file(path, write)


class RetainedTable:
    def __init__(self, home: Home, name: str) -> None:
        self.home, self.name = home, name
        self.table = home.table("retained", f"{GROUP}/{name}")
        self.record: dict[str, Any] = {"revision": 0, "rules": "", "is_located": False}
        self.columns: dict[Key, Column] = {}
        if self.table.schema_file.exists():
            schema = pq.read_schema(self.table.schema_file)
            self.record = json.loads(schema.metadata[b"datadiet"])
            actions = {key_of(names): action for names, action in self.record["actions"]}
            self.columns = columns_of(schema, actions)

    def schema_with(self, columns: Columns, **changes: Any) -> pa.Schema:
        actions = [(column.names, column.action) for column in columns.values()]
        record = self.record | changes | {"actions": actions}
        return schema_of(columns).with_metadata({"datadiet": json.dumps(record)})

    def declare(self, columns: Columns, **changes: Any) -> None:
        """The commit point of a change of columns. `finish` then brings the files in line."""
        self.table.declare(self.schema_with(columns, **changes))
        self.columns, self.record = dict(columns), self.record | changes

    def finish(self, map_pieces: MapPieces) -> None:
        """The last file is rewritten last, so it tells whether a crash has left any undone."""
        paths = [file.path for file in self.table.files]
        if paths and pq.read_schema(paths[-1]) != schema_of(self.columns):
            map_pieces(paths[:-1], partial(conform, self.columns))
            conform(self.columns, paths[-1])
        if replaced := self.table.parts - set(self.current_parts().values()):
            self.drop(replaced)

    def drop(self, parts: set[Part]) -> None:
        commit = Commit(self.home)
        commit.drop(self.table, parts)
        commit.apply()

    def current_parts(self) -> dict[Part, Part]:
        """For each raw part, the latest that was made of it."""
        return {Part(part.period, part.number): part for part in sorted(self.table.parts)}

    def is_large(self, key: Key) -> bool:
        """Whether a column of integers holds one that a double would round."""
        for file in self.table.files if key in self.columns else []:
            for rows in pq.ParquetFile(file.path).iter_batches():
                numbers = flatten(rows)[key]
                while pa.types.is_list(numbers.type):
                    numbers = numbers.flatten()
                ends = pc.min_max(numbers).as_py().values()
                if any(abs(end or 0) > shapes.LARGEST_EXACT for end in ends):
                    return True
        return False

    def unlisted(self, listed: AllowList) -> Iterator[tuple[Key, str]]:
        """What is held and no longer allowed, with why. The empty key is the whole table."""
        if self.name not in listed:
            yield (), f"the table {self.name} is not listed"
            return
        root = listed[self.name].root
        for key, column in sorted(self.columns.items()):
            action = root.action_at(key)
            is_in_kept_list = any(root.action_at(key[:n]) == "keep" for n in column.lists)
            if action != column.action and not (action is None and is_in_kept_list):
                now = f"is listed as {action}" if action else "is not listed"
                yield key, f"{self.name}.{spelt(column)} was retained as {column.action}, and {now}"


def spelt(column: Column) -> str:
    """A column's name for a message, which must not quote an address."""
    return ".".join(name if shapes.can_name_a_column(name) else "…" for name in column.names)


def retained_tables(home: Home) -> list[RetainedTable]:
    schemas = sorted((home.path / "retained" / GROUP).glob(f"*/{SCHEMA_FILE}"))
    return [RetainedTable(home, file.parent.name) for file in schemas]


def saved_allowlist(home: Home) -> Path:
    """A copy of the list that the last run went by, so that the gate needs only the home."""
    return home.path / "retained" / GROUP / "_allowlist.yaml"


def list_in_force(home: Home, settings: Mapping[str, Any]) -> AllowList:
    if not settings.get("allowlist_path") and saved_allowlist(home).exists():
        settings = {"allowlist_path": saved_allowlist(home), "allow_keep_all": True}
    return allowlist.load(settings)


def list_for_a_run(home: Home, settings: Mapping[str, Any]) -> AllowList:
    """An IP that format 1 kept does not stop the run, which keeps no more of them."""
    listed, tables = allowlist.load(settings), {t.name: t for t in retained_tables(home)}

    def is_kept_already(table: str, key: Key) -> bool:
        column = tables[table].columns.get(key) if table in tables else None
        return column is not None and column.action == "keep"

    allowlist.refuse_kept_ips(listed, is_kept_already)
    if found := [why for held in tables.values() for _, why in held.unlisted(listed)]:
        raise DietError(
            f"The allow-list no longer allows all that is retained: {'; '.join(found)}. Nothing "
            "was removed. List it as before, or remove it for good with `datadiet forget`."
        )
    return listed
