"""The user's Parquet files on Spark, where it reads and casts their types as DuckDB does."""

from pathlib import Path

import pyarrow as pa
from pyspark.sql import Column
from pyspark.sql import functions as f

from datadiet.dbt_plugin.parquet_inputs import Group
from datadiet.store import files

TEXTS = (pa.string(), pa.large_string(), pa.string_view())
INTEGERS = (pa.int32(), pa.int64())


def is_text(data_type: pa.DataType) -> bool:
    return (data_type.value_type if pa.types.is_dictionary(data_type) else data_type) in TEXTS


def is_plain(found: pa.DataType, wanted: pa.DataType) -> bool:
    if pa.types.is_map(found):
        return is_text(found.key_type) and is_text(found.item_type)
    if pa.types.is_timestamp(found):
        return is_text(wanted) or pa.types.is_timestamp(wanted)
    if found in INTEGERS:
        return is_text(wanted) or wanted in INTEGERS
    return found == wanted or (is_text(found) and is_text(wanted))


def can_read(group: Group) -> bool:
    return all(is_plain(field.type, group.wanted.field(field.name).type) for field in group.found)


def is_nanoseconds(data_type: pa.DataType) -> bool:
    return pa.types.is_timestamp(data_type) and data_type.unit == "ns"


def stored_schema(group: Group) -> pa.Schema:
    """What Spark is asked to read. It then never meets the types and names of other columns."""

    def stored_type(field: pa.Field) -> pa.DataType:
        if pa.types.is_timestamp(field.type):
            return pa.int64() if is_nanoseconds(field.type) else pa.timestamp("us", "UTC")
        return field.type if field.type in INTEGERS else group.wanted.field(field.name).type

    return pa.schema({field.name: stored_type(field) for field in group.found})


def link(group: Group, folder: Path) -> None:
    """Spark skips or misreads some file names, so it reads links that are named by number."""
    files.remove(folder)
    folder.mkdir(parents=True)
    for number, path in group.paths.items():
        (folder / str(number)).symlink_to(path)


def column(group: Group, name: str) -> Column:
    if name == "source_id":
        return f.col("_metadata.file_name")
    if name not in group.found.names:
        return f.lit(None)
    if is_nanoseconds(group.found.field(name).type):
        return f.expr(f"timestamp_micros({name} div 1000)")
    return f.col(name)
