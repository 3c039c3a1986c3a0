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

from datadiet.dbt_plugin import bridge, duckdb_errors, parquet_inputs, shortcuts
from datadiet.dbt_plugin.project import PROJECT
from datadiet.store.catalog import read_table
from datadiet.store.engine import SCHEMA, BatchFunction
from datadiet.store.home import ZONES, Home
from datadiet.store.schemas import MARKS_NOT_NULL
from datadiet.store.sql import file_list, identifier, literal, read_seed, sql_type
from python_udfs.errors import DietError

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
    "disabled_optimizers": f"build_side_probe_side, join_order, {MARKS_NOT_NULL}",
}
MOST_PIECES_AT_ONCE = 6
NOT_SHOWN = "Private rows are personal, and `dbt show` copies rows into its log."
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
        self.opened: set[Path] = set()  # The Parquet files and folders that queries may name.

    def sql(self, query: str) -> Any:
        return self.db.sql(query)

    def read_files(self, paths: Sequence[Path]) -> str:
        self.opened.update(paths)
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
        self.opened.update(paths)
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
        columns = ", ".join(f"null::{sql_type(f.type)} as {identifier(f.name)}" for f in schema)
        return f"(select {columns} where false)"

    def map_batches(self, frame: Any, function: BatchFunction, schema: pa.Schema) -> Stream:
        rows = frame.to_arrow_table()
        return Stream(schema, lambda: map(function, rechunk(rows)))

    def from_arrow(self, table: pa.Table) -> pa.Table:
        return table

    def to_arrow(self, frame: Any) -> pa.Table:
        return frame.to_arrow_table()

    def show_table(self, name: str, folder: Path) -> None:
        self.opened.add(folder)
        self.show_query(name, f"from {read_table(folder)}")

    def show_query(self, name: str, query: str) -> None:
        self.db.execute(f"create or replace view {SCHEMA}.{identifier(name)} as {query}")

    def describe(self, rows: str) -> pa.Schema:
        """Parquet has no 128-bit integers, and DuckDB writes those as doubles."""
        try:
            found = self.db.sql(f"from {rows}")
        except duckdb.Error as error:
            raise DietError(duckdb_errors.explain(error, rows, self.opened)) from None
        columns = [
            f"null::{'double' if kind == 'HUGEINT' else kind} as {identifier(name)}"
            for name, kind in zip(found.columns, found.types, strict=True)
        ]
        return self.db.sql(f"select {', '.join(columns)}").to_arrow_table().schema

    def show_home(self, hides_private_rows: bool) -> None:
        """For the commands that run no hooks, such as `dbt docs generate`."""
        home = Home()
        for zone in ZONES:
            for name in home.table_names(zone):
                rows = f"from {read_table(home.path / zone / name)}"
                is_hidden = hides_private_rows and zone == "private"
                self.show_query(
                    Path(name).name, rows + f" where error({literal(NOT_SHOWN)})" * is_hidden
                )


def rechunk(table: pa.Table) -> Iterator[pa.RecordBatch]:
    for start in range(0, len(table), BATCH_ROWS):
        yield from table.slice(start, BATCH_ROWS).combine_chunks().to_batches()


def shows_the_study(flags: Any) -> bool:
    """Its analyses only count private rows, or else refuse `dbt show` themselves."""
    ours = {path.stem for path in PROJECT.glob("analyses/*.sql")}
    return not flags.INLINE and bool(flags.SELECT) and ours.issuperset(flags.SELECT)


class Plugin(BasePlugin):
    def update_connection_config(self, creds: object, config: dict[str, Any]) -> None:
        config["temp_directory"] = str(Home().spill)
        if limit := os.environ.get("DATADIET_MEMORY_LIMIT"):
            config["memory_limit"] = limit

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        [(threads,)] = conn.execute("select current_setting('threads')").fetchall()
        for name, value in (SETTINGS | {"threads": max(threads, FEWEST_THREADS)}).items():
            conn.execute(f"set global {name} = '{value}'")
        for name, function in bridge.sql_functions().items():
            conn.create_function(  # type: ignore[call-overload]
                name, function, ["varchar"], "varchar", type="arrow", null_handling="special"
            )
        engine, flags = DuckDB(conn), get_flags()
        conn.execute(f"create schema {SCHEMA}")
        for seed in bridge.seed_files(Path(getattr(flags, "PROJECT_DIR", None) or ".")).values():
            conn.execute(f"create table {SCHEMA}.{identifier(seed.stem)} as from {read_seed(seed)}")
        if (command := getattr(flags, "WHICH", None)) not in COMMANDS_WITH_HOOKS:
            engine.show_home(hides_private_rows=command == "show" and not shows_the_study(flags))
        duckdb_errors.install(engine.opened)
        shortcuts.install()
        bridge.install(DuckDBAdapter, engine)
