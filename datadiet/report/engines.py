"""Query the home outside dbt, whose logs must never see the rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from datadiet.dbt_plugin.project import engine_of
from datadiet.store.engine import Engine
from datadiet.store.home import Home
from python_udfs.errors import DietError


@contextmanager
def locked_home() -> Iterator[Home]:
    """No run may add, expire or clear away files while they are read."""
    home = Home()
    home.open(create=False)
    try:
        yield home
    finally:
        home.close()


@contextmanager
def local_database() -> Iterator[duckdb.DuckDBPyConnection]:
    """Like dbt's, it lives in memory and spills only into `private/`."""
    from datadiet.dbt_plugin.duckdb import Plugin

    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "enable_external_file_cache": False,
        "preserve_insertion_order": False,
    }
    Plugin("datadiet", {}).update_connection_config(None, config)
    try:
        with duckdb.connect(config=config) as connection:
            yield connection
    except duckdb.Error as error:
        raise DietError(f"The home could not be queried: {error}") from None


@contextmanager
def open_engine(target: str) -> Iterator[tuple[Engine, str]]:
    """The target's engine, and its words for keeping a query's rows under a name."""
    from datadiet.dbt_plugin.bridge import BRIDGE
    from datadiet.dbt_plugin.duckdb import DuckDB

    if target == "spark":
        with engine_of(target):
            yield BRIDGE.engine, "cache table"
    else:
        with local_database() as connection:
            yield DuckDB(connection), "create table"
