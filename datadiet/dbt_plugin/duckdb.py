"""DuckDB as the engine, and the dbt-duckdb plugin that sets it up.

dbt's database lives in memory, so no row is ever written to a DuckDB file.
"""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from dbt.adapters.duckdb.impl import DuckDBAdapter
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.flags import get_flags

from datadiet.dbt_plugin import bridge, parquet_inputs
from datadiet.dbt_plugin.duckdb_sql import file_list, sql_type
from datadiet.store.catalog import read_table
from datadiet.store.engine import SCHEMA, BatchFunction
from datadiet.store.home import ZONE_MODES, Home
from datadiet.store.sql import identifier, read_seed
from python_udfs.functions import FUNCTIONS

BATCH_ROWS = 500_000
ENUM_ROWS = 20_000
# With fewer, each thread aggregates in one large table that misses the cache, a fifth slower.
FEWEST_THREADS = 3
SETTINGS = {
    "TimeZone": "UTC",
    "partitioned_write_flush_threshold": 100_000,
    # Freed blocks are used again, and not handed back to the system after each query.
    "block_allocator_memory": "2GB",
    # Row estimates collapse behind filters on Parquet, and DuckDB would then hash the large side
    # of a join. The models join in a good order, with the smaller side on the right.
    "disabled_optimizers": "build_side_probe_side, join_order",
}
MOST_PIECES_AT_ONCE = 6
COMMANDS_WITH_HOOKS = ("run", "build", "retry", "test")


@dataclass
class Stream:
    """Batches that are made only when DuckDB scans them, and anew for each scan."""

    columns: pa.Schema
    batches: Callable[[], Iterator[pa.RecordBatch]]

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        reader = pa.RecordBatchReader.from_batches(self.columns, self.batches())
        return reader.__arrow_c_stream__()


class DuckDB:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.db = connection.cursor()
        self.numbers = itertools.count()
        self.inputs: list[parquet_inputs.Group] = []

    def sql(self, query: str) -> Any:
        return self.db.sql(query)

    def read_files(self, paths: Sequence[Path]) -> str:
        return f"(from read_parquet({file_list(paths)}, hive_partitioning = false))"

    def read_repeated(self, paths: Sequence[Path]) -> str:
        """As enums, texts are sorted and written as small numbers, in less than half the time.

        Every file written then lists all of an enum's values, which pays only for large files.
        """
        rows = self.read_files(paths)
        found = self.db.sql(f"from {rows}")
        if len(found) < ENUM_ROWS * len(paths):
            return rows
        casts = []
        for name in (n for n, t in zip(found.columns, found.types, strict=True) if t == "VARCHAR"):
            enum = f"enum_{next(self.numbers)}"
            self.db.execute(
                f"create type {enum} as enum (select distinct {name} from {rows} order by 1)"
            )
            casts.append(f"{name}::{enum} as {name}")
        return f"(select * replace ({', '.join(casts)}) from {rows})"

    def read_input_files(self, paths: Sequence[Path], schema: pa.Schema) -> str:
        groups = parquet_inputs.group_alike(paths, schema)
        self.inputs += groups
        return f"({' union all '.join(group.query() for group in groups)})"

    def read_batches[Piece](
        self,
        pieces: Sequence[Piece],
        read: Callable[[Piece], Iterator[pa.RecordBatch]],
        schema: pa.Schema,
    ) -> str:
        stream = Stream(schema, lambda: (batch for piece in pieces for batch in read(piece)))
        name = f"stream_{next(self.numbers)}"
        self.db.from_arrow(stream).create_view(name)
        return name

    def map_pieces[Piece](
        self, pieces: Sequence[Piece], function: Callable[[Piece], Any]
    ) -> list[Any]:
        with ThreadPoolExecutor(min(pa.cpu_count(), MOST_PIECES_AT_ONCE)) as pool:
            return list(pool.map(function, pieces))

    def no_rows(self, schema: pa.Schema) -> str:
        columns = ", ".join(f"null::{sql_type(field.type)} as {field.name}" for field in schema)
        return f"(select {columns} where false)"

    def map_batches(self, frame: Any, function: BatchFunction, schema: pa.Schema) -> Stream:
        rows = frame.to_arrow_table()
        return Stream(schema, lambda: map(function, rechunk(rows)))

    def from_arrow(self, table: pa.Table) -> pa.Table:
        return table

    def to_arrow(self, frame: Any) -> pa.Table:
        return frame.to_arrow_table()

    def show_table(self, name: str, folder: Path) -> None:
        self.show(name, read_table(folder))

    def show_no_rows(self, name: str, schema: pa.Schema) -> None:
        self.show(name, self.no_rows(schema))

    def show(self, name: str, rows: str) -> None:
        self.db.execute(f"create or replace view {SCHEMA}.{identifier(name)} as from {rows}")


def rechunk(table: pa.Table) -> Iterator[pa.RecordBatch]:
    for start in range(0, len(table), BATCH_ROWS):
        yield from table.slice(start, BATCH_ROWS).combine_chunks().to_batches()


class Plugin(BasePlugin):
    def update_connection_config(self, creds: object, config: dict[str, Any]) -> None:
        config["temp_directory"] = str(Home().spill)
        if limit := os.environ.get("DATADIET_MEMORY_LIMIT"):
            config["memory_limit"] = limit

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        [(threads,)] = conn.execute("select current_setting('threads')").fetchall()
        for name, value in (SETTINGS | {"threads": max(threads, FEWEST_THREADS)}).items():
            conn.execute(f"set global {name} = '{value}'")
        for name, function in FUNCTIONS.items():
            conn.create_function(  # type: ignore[call-overload]
                name, function, ["varchar"], "varchar", type="arrow", null_handling="special"
            )
        engine, flags = DuckDB(conn), get_flags()
        conn.execute(f"create schema {SCHEMA}")
        for seed in Path(getattr(flags, "PROJECT_DIR", None) or ".").glob("seeds/*.csv"):
            conn.execute(f"create table {SCHEMA}.{identifier(seed.stem)} as from {read_seed(seed)}")
        if getattr(flags, "WHICH", None) not in COMMANDS_WITH_HOOKS:
            for table in (table for zone in ZONE_MODES for table in Home().tables(zone)):
                engine.show_table(table.folder.name, table.folder)
        bridge.install(DuckDBAdapter, engine)
