"""`datapackage.json`, by the Frictionless standard: each file's columns, meanings and checksum."""

import json
import re
from collections.abc import Container
from pathlib import Path
from typing import Any

from datadiet.publish.datasets import Column, Dataset, File
from datadiet.publish.target import MEDIA_TYPES

PATH = "datapackage.json"
# DuckDB's types, as patterns. Any other is a string.
FIELD_TYPES = {
    r"u?(tiny|small|big|huge)?int(eger)?": {"type": "integer"},
    r"decimal|float|double": {"type": "number"},
    r"boolean": {"type": "boolean"},
    r"date": {"type": "date"},
    r"timestamp.*": {"type": "datetime", "format": "any"},
}
# The Frictionless tools can check a Parquet file's checksum only as that of a plain file.
READING: dict[str, dict[str, Any]] = {
    "csv": {"type": "table", "encoding": "utf-8", "dialect": {"delimiter": ","}},
    "parquet": {"type": "file"},
}
DESCRIPTION = (
    "Traffic statistics that passed a privacy audit. Times are UTC. A hidden value reads "
    "`Redacted`. In the CSV files, text that a spreadsheet would run as a formula has an "
    "apostrophe before it; the Parquet files have it unchanged."
)


def field(column: Column) -> dict[str, str]:
    kinds = (kind for pattern, kind in FIELD_TYPES.items() if re.fullmatch(pattern, column.type))
    return {
        "name": column.name,
        **next(kinds, {"type": "string"}),
        "description": column.description,
    }


def resource(dataset: Dataset, file: File) -> dict[str, Any]:
    return {
        "name": Path(file.path).name.lower(),
        "path": file.path,
        "description": dataset.description,
        "format": file.format,
        "mediatype": MEDIA_TYPES[f".{file.format}"],
        **READING[file.format],
        "bytes": file.size,
        "hash": f"sha256:{file.sha256}",
        "schema": {"fields": list(map(field, dataset.columns))},
    }


def describe(title: str, datasets: list[Dataset], without: Container[str] = ()) -> str:
    resources = [
        resource(d, file) for d in datasets for file in d.files if file.path not in without
    ]
    package = {
        "name": "traffic",
        "title": title,
        "description": DESCRIPTION,
        "resources": resources,
    }
    return json.dumps(package, indent=1, ensure_ascii=False) + "\n"
