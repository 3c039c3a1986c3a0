"""Spark as the engine. Every relation is a temporary view, so no catalog outlives a run."""

import functools
import itertools
import pickle
import re
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, Observation, SparkSession
from pyspark.sql import functions as f
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType, TimestampType

from datadiet.dbt_plugin import bridge, parquet_inputs, spark_ctes, spark_inputs, spark_session
from datadiet.dbt_plugin.spark_errors import explained
from datadiet.store import files
from datadiet.store.build import Layout
from datadiet.store.engine import SCHEMA, BatchFunction
from datadiet.store.home import Home
from datadiet.store.sql import read_seed
from python_udfs.errors import DietError

type ArrayFunction = Callable[[pa.Array], pa.Array]

PARTITION = "file_key"
MOST_READING_TASKS = 10_000
FEW_ROWS, FEW_FILES = 50_000, 100
PICKLED = pa.schema({"answer": pa.binary()})
# A quoted text, which stays as it is, or the name that dbt gives a model or seed.
RELATION = re.compile(rf"--.*|'(?:\\.|[^'\\])*'|\b{SCHEMA}\.(\w+)")


def spark_schema(schema: pa.Schema) -> StructType:
    return from_arrow_schema(schema, prefer_timestamp_ntz=True)


def glob_escaped(path: Path) -> str:
    return "file:" + re.sub(r"([][{}*?\\])", r"\\\1", str(path))


def row_count(paths: Sequence[Path]) -> int:
    return sum(pq.read_metadata(path).num_rows for path in paths)


def gathered(rows: DataFrame, count: int) -> DataFrame:
    """Spark plans no work for what has no rows, and no shuffle for what is in one partition."""
    if count > FEW_ROWS:
        return rows
    return rows.coalesce(1) if count else rows.where("false")


def register(session: SparkSession, name: str, function: ArrayFunction, returns: str) -> None:
    """Spark reads type hints to tell kinds of function apart, and a lambda has none."""
    udf = f.arrow_udf(lambda values: function(values), returns)  # type: ignore[call-overload]
    session.udf.register(name, udf)


class Spark:
    def __init__(self, project: Path) -> None:
        self.numbers, self.lock = itertools.count(), threading.RLock()
        self.started: SparkSession | None = None
        self.start_failure: DietError | None = None
        self.unopened: dict[str, Callable[[], DataFrame]] = {
            name: functools.partial(self.seed, path)
            for name, path in bridge.seed_files(project).items()
        }
        self.views: dict[str, str] = {}
        self.unregistered = {
            name: (function, "string") for name, function in bridge.sql_functions().items()
        }

    @property
    def session(self) -> SparkSession:
        """Started on first use: after the home is locked and expired, and never in an idle run."""
        with self.lock:
            if self.start_failure:
                raise self.start_failure
            try:
                self.started = self.started or spark_session.start()
            except DietError as error:
                self.start_failure = error
                raise
            return self.started

    def stop(self) -> None:
        session, self.started = self.started, None
        if session:
            session.stop()

    def sql(self, query: str) -> DataFrame:
        with self.lock:
            for name in [name for name in list(self.unregistered) if f"{name}(" in query]:
                register(self.session, name, *self.unregistered.pop(name))
            query = RELATION.sub(lambda found: self.open(found[1]) or found[0], query)
        return self.session.sql(query)

    @contextmanager
    def running(self, query: str) -> Iterator[DataFrame]:
        """A query's frame, for one action. Its shared CTEs are in the home until that is over."""
        with ExitStack() as stack:
            yield self.sql(spark_ctes.shared(query, functools.partial(self.keep, stack)))

    def keep(self, stack: ExitStack, query: str) -> str | None:
        folder = Home().spill / f"shared_{uuid.uuid4().hex}"
        stack.callback(files.remove, folder)
        try:
            rows = self.sql(query)
            count = save(rows, str(folder), [], "snappy")
        except AnalysisException:  # It reads an outer query, or has a column that Parquet cannot.
            return None
        kept = self.session.read.schema(rows.schema).parquet(glob_escaped(folder))
        return self.view(gathered(kept, count))

    def table(self, name: str) -> DataFrame:
        return self.sql(f"select * from {name}")

    def open(self, name: str) -> str | None:
        if name in self.unopened:
            self.views[name] = self.view(self.unopened.pop(name)())
        return self.views.get(name)

    def view(self, frame: DataFrame) -> str:
        name = f"rows_{next(self.numbers)}"
        frame.createOrReplaceTempView(name)
        return name

    def seed(self, path: Path) -> DataFrame:
        with duckdb.connect() as db:
            return self.from_arrow(db.sql(f"from {read_seed(path)}").to_arrow_table())

    def parquet(self, paths: Sequence[Path]) -> DataFrame:
        reader = self.session.read.schema(spark_schema(pq.read_schema(paths[-1])))
        rows = reader.parquet(*map(glob_escaped, paths))
        return gathered(rows, row_count(paths)) if len(paths) <= FEW_FILES else rows

    def empty(self, schema: pa.Schema) -> DataFrame:
        nulls = (f.lit(None).cast(c.dataType).alias(c.name) for c in spark_schema(schema))
        return self.session.range(1).select(*nulls).where("false")

    def read_files(self, paths: Sequence[Path]) -> str:
        return self.view(self.parquet(paths))

    read_repeated = read_files

    def read_input_files(self, paths: Sequence[Path], schema: pa.Schema) -> str:
        frames = map(self.input_rows, parquet_inputs.group_alike(paths, schema))
        return self.view(functools.reduce(lambda a, b: a.union(b), frames))

    def input_rows(self, group: parquet_inputs.Group) -> DataFrame:
        """Types that Spark lacks or casts in its own way are read by DuckDB, on the executors."""
        if not spark_inputs.can_read(group):
            return self.spread(group.each_file(), parquet_inputs.read, group.schema)
        links = Home().spill / f"inputs_{next(self.numbers)}"
        spark_inputs.link(group, links)
        reader = self.session.read.schema(spark_schema(spark_inputs.stored_schema(group)))
        columns = (
            spark_inputs.column(group, c.name).try_cast(c.dataType).alias(c.name)
            for c in spark_schema(group.schema)
        )
        return reader.parquet(glob_escaped(links)).select(*columns)

    def read_batches[Piece](
        self,
        pieces: Sequence[Piece],
        read: Callable[[Piece], Iterator[pa.RecordBatch]],
        schema: pa.Schema,
    ) -> str:
        return self.view(self.spread(pieces, read, schema))

    def map_pieces[Piece](
        self, pieces: Sequence[Piece], function: Callable[[Piece], Any]
    ) -> list[Any]:
        def answer(piece: Piece) -> Iterator[pa.RecordBatch]:
            yield pa.record_batch([[pickle.dumps(function(piece))]], PICKLED)

        rows = self.to_arrow(self.spread(pieces, answer, PICKLED))[0].to_pylist() if pieces else []
        return [pickle.loads(row) for row in rows]

    def spread[Piece](
        self,
        pieces: Sequence[Piece],
        read: Callable[[Piece], Iterator[pa.RecordBatch]],
        schema: pa.Schema,
    ) -> DataFrame:
        """Each task takes a run of pieces, so the rows keep the pieces' order."""

        def read_share(shares: Any) -> Iterator[pa.RecordBatch]:
            for share in shares:
                for number in share["id"].to_pylist():
                    yield from read(pieces[number])

        if not pieces:
            return self.empty(schema)
        numbers = self.session.range(0, len(pieces), 1, min(len(pieces), MOST_READING_TASKS))
        return numbers.mapInArrow(read_share, spark_schema(schema))

    def no_rows(self, schema: pa.Schema) -> str:
        return self.view(self.empty(schema))

    def map_batches(self, frame: Any, function: BatchFunction, schema: pa.Schema) -> DataFrame:
        return frame.mapInArrow(lambda batches: map(function, batches), spark_schema(schema))

    def from_arrow(self, table: pa.Table) -> DataFrame:
        return gathered(self.session.createDataFrame(table, spark_schema(table.schema)), len(table))

    def to_arrow(self, frame: Any) -> pa.Table:
        with explained():
            return frame.toArrow()

    def show_table(self, name: str, folder: Path) -> None:
        self.unopened[name] = lambda: self.parquet(files.parquet_files(folder))

    def show_query(self, name: str, query: str) -> None:
        self.unopened[name] = lambda: self.sql(query)

    def describe(self, rows: str) -> pa.Schema:
        with explained():
            return to_arrow_schema(nullable(without_zones(self.table(rows))).schema)

    def write(self, rows: DataFrame, folder: str, layout: Layout) -> None:
        keys = [PARTITION] if layout.file_key else []
        save(nullable(laid_out(rows, layout)), folder, keys, layout.compression)


def save(rows: DataFrame, folder: str, keys: list[str], compression: str) -> int:
    """A node that does not share the home would keep its rows, so they are counted."""
    made = Observation()
    writer = rows.observe(made, f.count("*").alias("rows")).write
    writer.option("parquet.statistics.truncate.length", 256).parquet(
        f"file:{folder}", mode="append", partitionBy=keys, compression=compression
    )
    found = row_count(files.parquet_files(Path(folder)))
    if found != (written := made.get.get("rows", 0)):
        raise DietError(
            f"Spark wrote {written:,} rows, but {folder} holds {found:,}. "
            "Every node must mount the home at this path."
        )
    return found


def without_zones(rows: DataFrame) -> DataFrame:
    """Some of Spark's functions give a timestamp with a zone, which no stored table has."""
    for name in [column.name for column in rows.schema if column.dataType == TimestampType()]:
        rows = rows.withColumn(name, f.col(name).cast("timestamp_ntz"))
    return rows


def laid_out(rows: DataFrame, layout: Layout) -> DataFrame:
    rows = without_zones(rows).select(*dict.fromkeys([*layout.columns, *rows.columns]))
    order = [f.expr(key).asc_nulls_last() for key in layout.order]
    if layout.file_key:
        rows, order = (
            rows.withColumn(PARTITION, f.expr(layout.file_key)),
            [f.col(PARTITION), *order],
        )
    return rows.orderBy(*order) if layout.order else rows


def nullable(rows: DataFrame) -> DataFrame:
    """Spark marks a column as required where it can prove that, and the files of one table would
    then differ in schema. This condition always holds, and Spark cannot prove it."""
    always = f.spark_partition_id() >= 0
    names = (name for name in rows.columns if name != PARTITION)
    return rows.withColumns({name: f.when(always, f.col(name)) for name in names})
