"""Each public mart as one CSV file and one Parquet file for each month."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from duckdb import DuckDBPyRelation as Relation

from datadiet.publish.edition import Edition
from datadiet.report import formats
from datadiet.report.catalog import Marts
from datadiet.store.sql import identifier

# The part of a table that has no time, or of its rows that have none.
UNDATED = "all"
# It only saves work: equal rows give equal files, whatever it says.
ROWS_DIGEST = "count(*) || ':' || sum(hash(struct_pack(*columns(*))))"


class Column(NamedTuple):
    name: str
    type: str
    description: str


class File(NamedTuple):
    path: str
    month: str
    format: str
    size: int
    sha256: str


@dataclass
class Dataset:
    name: str
    description: str
    columns: list[Column]
    files: list[File] = field(default_factory=list)


def source_of(*parts: object) -> str:
    return hashlib.sha256(str((version("datadiet"), parts)).encode()).hexdigest()[:16]


def write_csv(rows: Relation, file: Path) -> None:
    formats.cells(rows).write_csv(str(file), header=True)


def write_parquet(rows: Relation, file: Path) -> None:
    rows.write_parquet(str(file), compression="zstd")


WRITERS = {"csv": write_csv, "parquet": write_parquet}


def describe(marts: Marts, name: str, model: Any) -> Dataset:
    """The types are those of the rows, and the meanings those of the model's YAML."""
    rows = marts.db.sql(f"from {identifier(name)}")
    meanings = {key: c.description for key, c in model.columns.items()} if model else {}
    columns = [
        Column(column, kind.id, " ".join(meanings.get(column, "").split()))
        for column, kind in zip(rows.columns, rows.types, strict=True)
    ]
    return Dataset(name, " ".join(model.description.split()) if model else "", columns)


def add_months(edition: Edition, marts: Marts, dataset: Dataset) -> None:
    times = [c.name for c in dataset.columns if c.type.startswith(("date", "timestamp"))]
    table, time = identifier(dataset.name), identifier(times[0]) if times else "null::date"
    months = marts.rows(f"""
        select date_trunc('month', {time})::date as first, {ROWS_DIGEST} as digest
        from {table} group by 1 order by 1""")
    for month in months:
        name, among = UNDATED, f"{time} is null"
        if first := month["first"]:
            name = f"{first:%Y-%m}"
            among = f"{time} >= date '{first}' and {time} < date '{first}' + interval 1 month"
        rows = marts.db.sql(f"from {table} where {among} order by all")
        source = source_of(month["digest"], rows.columns, rows.types)
        for kind, write in WRITERS.items():
            path = f"data/{dataset.name}-{name}.{kind}"
            entry = edition.add(path, partial(write, rows), source)
            dataset.files.append(File(path, name, kind, entry.size, entry.sha256))


def add(edition: Edition, marts: Marts, models: Mapping[str, Any]) -> list[Dataset]:
    """Every view of the public catalog that has rows. A view sums its table to its grain."""
    datasets = [describe(marts, name, models.get(name)) for name in sorted(marts.names)]
    for dataset in datasets:
        add_months(edition, marts, dataset)
    return [dataset for dataset in datasets if dataset.files]
