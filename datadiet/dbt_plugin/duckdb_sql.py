"""Arrow's types and lists of files, as DuckDB's SQL spells them."""

import glob
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from datadiet.store.sql import literal

TYPE_NAMES = {"bool": "boolean", "date32[day]": "date", "timestamp[us]": "timestamp"}


def sql_type(data_type: pa.DataType) -> str:
    if pa.types.is_map(data_type):
        return f"map({sql_type(data_type.key_type)}, {sql_type(data_type.item_type)})"
    return TYPE_NAMES.get(str(data_type), str(data_type))


def file_list(paths: Sequence[Path]) -> str:
    return f"[{', '.join(literal(glob.escape(str(path))) for path in paths)}]"
