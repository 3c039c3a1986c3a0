"""dbt-spark's adapter, on the engine's session and without a catalog."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dbt.adapters import spark
from dbt.adapters.base import available
from dbt.adapters.contracts.connection import AdapterResponse, Connection, ConnectionState
from dbt.adapters.spark import session
from dbt_common.exceptions import DbtRuntimeError

from datadiet.dbt_plugin import bridge, shortcuts, spark_regex
from datadiet.dbt_plugin.spark import Spark
from datadiet.dbt_plugin.spark_errors import explain, explained
from datadiet.store.build import Layout
from datadiet.store.engine import SCHEMA


class Cursor(session.Cursor):
    def execute(self, sql: str, *parameters: Any) -> None:
        with SparkAdapter.engine.running(sql) as rows:
            self._df, self._rows = rows, rows.collect()


class Handle(session.Connection):
    def cursor(self) -> Cursor:
        return Cursor()


class Connections(spark.SparkConnectionManager):
    @classmethod
    def open(cls, connection: Connection) -> Connection:
        connection.handle = session.SessionConnectionWrapper(Handle())
        connection.state = ConnectionState.OPEN
        return connection

    @contextmanager
    def exception_handler(self, sql: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise DbtRuntimeError(explain(error)) from None


class SparkAdapter(spark.SparkAdapter):
    """`macros/engines/spark.sql` calls the methods that are marked as available."""

    ConnectionManager = Connections
    engine: Spark

    def list_schemas(self, database: str) -> list[str]:
        return [SCHEMA]

    def create_schema(self, relation: Any) -> None:
        """Temporary views need none."""

    def list_relations_without_caching(self, schema_relation: Any) -> list[Any]:
        return []

    def submit_python_job(self, parsed_model: dict, compiled_code: str) -> AdapterResponse:
        """The model's code runs here and only describes a frame, which the executors compute."""
        with self.connections.exception_handler(compiled_code):
            exec(compiled_code, {"engine": self.engine, "Layout": Layout})
        return AdapterResponse("OK")

    @available
    def write_parquet(self, rows: str, folder: str, layout: Layout) -> None:
        query = f"select * from {rows}"
        with self.connections.exception_handler(rows), self.engine.running(query) as frame:
            self.engine.write(frame, folder, layout)

    @available.parse(lambda *arguments: "")
    def java_pattern(self, pattern: str) -> str:
        return spark_regex.to_java(pattern)


@contextmanager
def attached(project: Path) -> Iterator[None]:
    """Have one invocation of dbt run on the engine, and stop Spark after it.

    Where Spark did not start, that is the one error, and not that of each model or test.
    """
    spark.Plugin.adapter = SparkAdapter  # type: ignore[assignment]
    earlier = getattr(bridge.BRIDGE, "engine", None)
    SparkAdapter.engine = Spark(project)
    shortcuts.install()
    bridge.install(SparkAdapter, SparkAdapter.engine)
    try:
        with explained():
            yield
        if SparkAdapter.engine.start_failure:
            raise SparkAdapter.engine.start_failure
    finally:
        SparkAdapter.engine.stop()
        bridge.BRIDGE.engine = earlier or SparkAdapter.engine
