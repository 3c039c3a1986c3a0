"""The user's Parquet files, whose columns may be of any type. DuckDB's casts say what they mean."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.store.sql import file_list, sql_type
from python_udfs.errors import DietError

BATCH_ROWS = 50_000
SOURCE_ID = pa.field("source_id", pa.int32())


@dataclass(frozen=True)
class Group:
    """Files, by `source_id`, that hold the `wanted` columns as `found`."""

    paths: dict[int, Path]
    found: pa.Schema
    wanted: pa.Schema

    @property
    def schema(self) -> pa.Schema:
        return self.wanted.append(SOURCE_ID)

    def each_file(self) -> list[Group]:
        return [replace(self, paths={number: path}) for number, path in self.paths.items()]

    def query(self) -> str:
        """The rows, in DuckDB's SQL."""
        columns = ", ".join(
            f"try_cast({f.name if f.name in self.found.names else 'null'} as {sql_type(f.type)}) "
            f"as {f.name}"
            for f in self.wanted
        )
        numbers = list(self.paths)
        source_id = (
            f"file_index::int + {numbers[0]}"
            if numbers[-1] - numbers[0] < len(numbers)
            else f"{numbers}[file_index::int + 1]"
        )
        rows = f"read_parquet({file_list([*self.paths.values()])}, hive_partitioning = false)"
        return f"select {columns}, {source_id} as source_id from {rows}"


def group_alike(paths: Sequence[Path], wanted: pa.Schema) -> list[Group]:
    alike: dict[pa.Schema, dict[int, Path]] = defaultdict(dict)
    for number, path in enumerate(paths):
        alike[find_columns(path, wanted)][number] = path
    return [Group(files, found, wanted) for found, files in alike.items()]


def find_columns(path: Path, wanted: pa.Schema) -> pa.Schema:
    """The file's types for the wanted columns, less those that can only be NULL."""
    # In this way, only times that are stored as a count of nanoseconds show as nanoseconds.
    with pq.ParquetFile(path, coerce_int96_timestamp_unit="us") as file:
        columns = [(field.name.lower(), field.type) for field in file.schema_arrow]
    return pa.schema({n: t for n, t in columns if n in wanted.names and not pa.types.is_null(t)})


def read(file: Group) -> Iterator[pa.RecordBatch]:
    """One file's rows, by a DuckDB of its own that never spills."""
    [path] = file.paths.values()
    with duckdb.connect(config={"threads": 1, "temp_directory": ""}) as db:
        db.execute("set TimeZone = 'UTC'")
        try:
            for batch in db.sql(file.query()).to_arrow_reader(BATCH_ROWS):
                yield batch.cast(file.schema)
        except duckdb.Error, OSError:
            raise DietError(unreadable(path)) from None


def check_readable(groups: Sequence[Group]) -> None:
    """Raise for the first damaged file. This reads them all, so it is for after a failure."""
    for file in (file for group in groups for file in group.each_file()):
        for _ in read(file):
            pass


def unreadable(path: Path) -> str:
    return f"{path} could not be read. Is it a damaged Parquet file?"
