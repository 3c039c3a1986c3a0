"""DuckDB's errors, as users are shown them and as dbt logs them: without a value of any row."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt_common.exceptions import DbtRuntimeError

from datadiet.store import files

# These are about a query's text or the machine. Any other may quote the row at which it arose.
HARMLESS = (
    duckdb.BinderException,
    duckdb.CatalogException,
    duckdb.InterruptException,
    duckdb.OutOfMemoryException,
    duckdb.ParserException,
)
QUOTED = re.compile(r"""(?<!\w)['"].*['"]|\d[\d.:]{3,}""")


def is_damaged(path: Path) -> bool:
    try:
        with pq.ParquetFile(path) as file:
            for _ in file.iter_batches():
                pass
    except pa.ArrowException, OSError:
        return path.exists()
    return False


def explain(error: BaseException, sql: str, opened: Collection[Path]) -> str:
    """DuckDB does not say in which file it met a damaged page, so the query's files are tried."""
    text = str(error)
    if not isinstance(error, duckdb.Error) or isinstance(error, HARMLESS) or "DietError" in text:
        return text
    for named in [path for path in list(opened) if path.name in sql]:
        for path in filter(is_damaged, files.parquet_files(named) if named.is_dir() else [named]):
            return f"{path} could not be read. Is it a damaged Parquet file?"
    if isinstance(error, duckdb.IOException):
        return text
    return QUOTED.sub("…", text.splitlines()[0])


def install(opened: Collection[Path]) -> None:
    @contextmanager
    def exception_handler(manager: Any, sql: str, connection_name: str = "") -> Iterator[None]:
        try:
            yield
        except DbtRuntimeError:
            raise
        except Exception as error:
            manager.rollback_if_open()
            raise DbtRuntimeError(explain(error, sql, opened)) from None

    DuckDBConnectionManager.exception_handler = exception_handler  # type: ignore[assignment,method-assign]
