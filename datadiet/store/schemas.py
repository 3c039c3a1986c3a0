"""Hold Parquet files to a model's declared columns, and bring old files in line with new ones."""

import glob
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.store import files, periods
from datadiet.store.models import Model
from datadiet.store.sql import identifier, literal, sql_type
from datadiet.store.tables import File, Table
from python_udfs.errors import DietError
from python_udfs.functions import FUNCTIONS

# With this optimizer on, DuckDB marks some columns as required, and one table's files would differ.
MARKS_NOT_NULL = "statistics_propagation"


def types_of(schema: pa.Schema) -> dict[str, str]:
    return {field.name: str(field.type).removeprefix("large_") for field in schema}


def breaches(model: Model, file: Path, is_staged: bool = False) -> Iterator[str]:
    """By the footer alone. Staged rows also have their period, and no public column has NULL."""
    if model.schema is None:
        return
    footer = pq.read_metadata(file)
    found, declared = types_of(footer.schema.to_arrow_schema()), types_of(model.schema)
    if is_staged and model.has_periods:
        declared.setdefault("period_start", "timestamp[us]")
    for name in found.keys() - declared.keys():
        yield f"column {name} is not declared"
    for name, data_type in declared.items():
        if found.get(name) != data_type:
            yield f"column {name} is {found.get(name, 'missing')}, not {data_type}"
    for group in map(footer.row_group, range(footer.num_row_groups * (model.zone == "public"))):
        for chunk in map(group.column, range(group.num_columns)):
            if chunk.num_values and (chunk.statistics is None or chunk.statistics.null_count):
                yield f"column {chunk.path_in_schema} holds NULL"


def refusals(table: Table, model: Model, schema: pa.Schema) -> Iterator[str]:
    """A lasting table with rows can only gain columns, each with a value for the old rows."""
    if table.is_private or not table.files:
        return
    old, new = types_of(table.schema), types_of(schema)
    for name, data_type in old.items():
        if new.get(name) != data_type:
            yield f"{model.name} holds the column {name} as {data_type}, which must stay as it is"
    for column in (column for column in model.columns if column.name not in old):
        if not column.meta.keys() & {"default", "backfill"}:
            yield f"{model.name} has older rows, so its new column {column.name} needs meta.default"


def local_database() -> duckdb.DuckDBPyConnection:
    """For rewriting files, whichever engine runs the models. It keeps the order of rows."""
    db = duckdb.connect(config={"temp_directory": "", "autoinstall_known_extensions": False})
    for name, function in FUNCTIONS.items():
        db.create_function(  # type: ignore[call-overload]
            name, function, ["varchar"], "varchar", type="arrow", null_handling="special"
        )
    return db.execute(f"set TimeZone = 'UTC'; set disabled_optimizers = '{MARKS_NOT_NULL}'")


def conform(table: Table, model: Model, schema: pa.Schema, is_migrating: bool = False) -> None:
    """The schema file changes last, so a run that is killed here is finished by the next."""
    wanted = list(types_of(schema).items())
    if table.schema_file.exists() and list(types_of(table.schema).items()) == wanted:
        return
    stale = [f for f in table.files if list(types_of(pq.read_schema(f.path)).items()) != wanted]
    if stale:
        with local_database() as db:
            for file in stale:
                files.replace_file(
                    file.path, partial(write_anew, db, model, schema, is_migrating, file)
                )
    table.declare(pa.schema([field.with_nullable(True) for field in schema], schema.metadata))


def write_anew(
    db: duckdb.DuckDBPyConnection,
    model: Model,
    schema: pa.Schema,
    is_migrating: bool,
    file: File,
    draft: Path,
) -> None:
    values = {"period_start": literal(f"{periods.start(min(file.parts).period):%Y-%m-%d %H:00}")}
    old = pq.read_schema(file.path)
    values |= {
        c.name: literal(c.meta["default"])
        for c in model.columns
        if c.meta.get("default") is not None
    }
    values |= {name: identifier(name) for name in old.names}
    backfills = {c.name: c.meta["backfill"] for c in model.columns if "backfill" in c.meta}
    # A column that old files already have is filled anew only while a home is being migrated.
    redone = {name for name in backfills if name not in old.names or is_migrating}
    values |= {name: backfills[name] for name in redone}
    cast = "try_cast" if model.zone == "private" else "cast"
    columns = ", ".join(
        identifier(f.name)
        if f in old and f.name not in redone
        else f"{cast}({values.get(f.name, 'null')} as {sql_type(f.type)}) as {identifier(f.name)}"
        for f in schema
    )
    rows = f"read_parquet({literal(glob.escape(str(file.path)))}, hive_partitioning = false)"
    try:
        db.sql(f"select {columns} from {rows}").write_parquet(str(draft), compression="zstd")
    except duckdb.Error as error:
        cause = f": {error}" if isinstance(error, duckdb.BinderException) else "."
        raise DietError(f"{file.path} cannot take the new columns' defaults{cause}") from None
    written = file.path.stat().st_mtime
    os.utime(draft, (written, written))  # Old private rows expire by it.
