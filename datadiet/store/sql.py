"""Quoting for the little DuckDB SQL that Python writes."""

import glob
from pathlib import Path


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def read_seed(path: Path) -> str:
    """Both engines take their seeds from this, so that they agree on the types."""
    options = "header = true, delim = ',', auto_type_candidates = ['int']"
    return f"read_csv({literal(glob.escape(str(path)))}, {options})"
