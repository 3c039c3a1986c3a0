"""Quoting for the little DuckDB SQL that Python writes."""

import glob
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

TYPE_NAMES = {"bool": "boolean", "date32[day]": "date", "timestamp[us]": "timestamp"}


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def sql_type(data_type: pa.DataType) -> str:
    if pa.types.is_map(data_type):
        return f"map({sql_type(data_type.key_type)}, {sql_type(data_type.item_type)})"
    return TYPE_NAMES.get(str(data_type), str(data_type).removeprefix("large_"))


def file_list(paths: Sequence[Path]) -> str:
    return f"[{', '.join(literal(glob.escape(str(path))) for path in paths)}]"


def read_seed(path: Path) -> str:
    """Both engines take their seeds from this, so that they agree on the types."""
    options = "header = true, delim = ',', auto_type_candidates = ['int']"
    return f"read_csv({literal(glob.escape(str(path)))}, {options})"
