"""Hold the retained files to the allow-list, by their own columns and values."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datadiet.events import allowlist as lists
from datadiet.events.columns import leaves
from datadiet.events.retained import GROUP, MapPieces, retained_tables, saved_allowlist
from datadiet.events.rules import DAY_COLUMN, AllowList, key_of
from datadiet.store import files
from datadiet.store.home import Home

# What shows that a value has not been through its action.
RAW_SIGNS = {
    "hash": r"[^0-9A-F]|^.{0,63}$|^.{65}",
    "country": r"\d\.\d|:",
    "os_family": r"/\d+\.|\(",
    "edit_count_bucket": r"^[-+\s]*[\d.]+\s*$",
}


def is_raw(values: pa.Array, action: str) -> bool:
    if values.type not in (pa.string(), pa.large_string()):
        return True
    distinct = values if action == "hash" else pc.unique(values)
    return pc.match_substring_regex(distinct, RAW_SIGNS[action]).true_count > 0


def row_offences(rows: pa.RecordBatch, table: str, allowlist: AllowList) -> Iterator[str]:
    for names, values in leaves(rows.to_struct_array()):
        action, name = allowlist[table].root.action_at(key_of(names)), ".".join((table, *names))
        if names == (DAY_COLUMN,):
            continue
        if action is None:
            yield f"{name} is not listed"
        elif action != "keep" and is_raw(values, action):
            yield f"{name} holds values that {action} does not give"


def file_offences(root: Path, allowlist: AllowList, path: Path) -> set[str]:
    """Only the columns that an action made are read. The footer tells of the others."""
    table = path.relative_to(root).parts[0]
    if table not in allowlist:
        return {f"the table {table} is not listed"}
    rule = allowlist[table].root
    with pq.ParquetFile(path) as file:
        no_rows = pa.RecordBatch.from_pylist([], file.schema_arrow)
        made = [
            ".".join(names)
            for names, _ in leaves(no_rows.to_struct_array())
            if rule.action_at(key_of(names)) in RAW_SIGNS
        ]
        found = set(row_offences(no_rows, table, allowlist))
        for rows in file.iter_batches(columns=made) if made else []:
            found.update(row_offences(rows, table, allowlist))
        return found


def offences(home: Home, settings: Mapping[str, Any], map_pieces: MapPieces) -> list[str]:
    root, saved = home.path / "retained" / GROUP, saved_allowlist(home)
    if not (held := files.parquet_files(root)):
        return []
    if not settings["allowlist_path"] and saved.exists():
        settings = {"allowlist_path": saved, "allow_keep_all": True}
    allowlist = lists.load(settings)
    found = {why for table in retained_tables(home) for _, why in table.unlisted(allowlist)}
    return sorted(found.union(*map_pieces(held, partial(file_offences, root, allowlist))))
