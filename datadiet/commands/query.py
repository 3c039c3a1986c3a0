"""`datadiet query`: SQL over the marts, for those without a DuckDB client at hand."""

import argparse

import duckdb

from datadiet.store.home import home_path
from datadiet.store.sql import literal
from python_udfs.errors import DietError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sql", help="a query; public and retained marts go by their plain names")


def open_marts() -> duckdb.DuckDBPyConnection:
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    for zone in ("public", "retained"):
        catalog = home_path() / zone / "marts.duckdb"
        if not catalog.exists():
            raise DietError(f"The home {home_path()} has never been run. Is DATADIET_HOME right?")
        db.execute(f"attach {literal(catalog)} as {zone} (read_only)")
    schemas = db.sql(
        "select database_name || '.' || schema_name from duckdb_schemas() "
        "where database_name in ('public', 'retained') order by schema_name != 'main', 1"
    ).fetchall()
    path = literal(",".join(schema for (schema,) in schemas))
    return db.execute(f"set search_path = {path}; set TimeZone = 'UTC'")


def execute(args: argparse.Namespace) -> None:
    try:
        if (rows := open_marts().sql(args.sql)) is not None:
            rows.show(max_rows=1000)
    except duckdb.Error as error:
        raise DietError(str(error)) from None
