"""Read the marts as an analyst does: through a zone's catalog, without the home's lock."""

import shutil
import tempfile
from typing import Any

import duckdb

from datadiet.store.catalog import CATALOG
from datadiet.store.home import home_path
from datadiet.store.sql import literal
from python_udfs.errors import DietError

type Row = dict[str, Any]


def open_marts(zone: str = "retained") -> duckdb.DuckDBPyConnection:
    """The marts go by their plain names. `retained` has the public ones too."""
    catalog = home_path() / zone / CATALOG
    if not catalog.exists():
        raise DietError(f"The home {home_path()} has never been run. Is DATADIET_HOME right?")
    if (home_path() / "public/pageviews_sanitized").exists():
        raise DietError(f"The home {home_path()} has an older format. `datadiet run` first.")
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    try:
        db.execute(f"attach {literal(catalog)} as {zone} (read_only)")
    except duckdb.IOException:  # An analyst has it open for writing. It holds only views.
        with tempfile.TemporaryDirectory() as folder:
            db.execute(f"attach {literal(shutil.copy(catalog, folder))} as {zone} (read_only)")
    schemas = db.execute(
        "select database_name || '.' || schema_name from duckdb_schemas() "
        "where database_name = ? order by schema_name != 'main', 1",
        [zone],
    ).fetchall()
    path = literal(",".join(schema for (schema,) in schemas))
    return db.execute(f"set search_path = {path}; set TimeZone = 'UTC'")


class Marts:
    def __init__(self, db: duckdb.DuckDBPyConnection) -> None:
        self.db = db
        views = self.rows("select view_name from duckdb_views() where not internal")
        self.names = {view["view_name"] for view in views}

    def rows(self, sql: str) -> list[Row]:
        result = self.db.execute(sql)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def row(self, sql: str) -> Row:
        (row,) = self.rows(sql)
        return row

    def value(self, sql: str) -> Any:
        (value,) = self.row(sql).values()
        return value
