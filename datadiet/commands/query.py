"""`datadiet query`: SQL over the marts, for those without a DuckDB client at hand."""

import argparse
import difflib
import os
import re
import sys

import duckdb

from datadiet.report.catalog import open_marts
from datadiet.report.formats import PRINTERS
from python_udfs.errors import DietError

UNKNOWN_TABLE = re.compile(r'Table with name "?(.+?)"? does not exist')
UNKNOWN_COLUMN = re.compile(r'(?:Referenced column|not have a column named) "(.+?)"')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sql", help="a query; public and retained marts go by their plain names")
    parser.add_argument("--format", choices=PRINTERS, default="table", help="default: table")


def near(name: str, known: set[str]) -> str:
    """The names that hold this one or look like it. If none does, all of them."""
    found = [other for other in sorted(known) if name.lower().rstrip("s") in other]
    found += difflib.get_close_matches(name.lower(), known.difference(found), cutoff=0.65)
    return (
        f"Did you mean {', '.join(found)}?" if found else f"There are {', '.join(sorted(known))}."
    )


def explain(db: duckdb.DuckDBPyConnection, sql: str, message: str) -> str:
    """DuckDB's own hints go by spelling alone: for `title` it offers `view_count`."""
    columns = db.sql(
        "select table_name, column_name from duckdb_columns() where not internal"
    ).fetchall()
    if wrong := UNKNOWN_TABLE.search(message):
        return f"No mart is named {wrong[1]}. {near(wrong[1], {table for table, _ in columns})}"
    words = set(re.findall(r"\w+", sql.lower()))
    known = {column for table, column in columns if table in words}
    if (wrong := UNKNOWN_COLUMN.search(message)) and known and wrong[1] not in known:
        return f"No column is named {wrong[1]}. {near(wrong[1], known)}"
    return message


def execute(args: argparse.Namespace) -> None:
    with open_marts() as db:
        try:
            if (rows := db.sql(args.sql)) is not None:
                PRINTERS[args.format](rows)
                sys.stdout.flush()
        except duckdb.Error as error:
            raise DietError(explain(db, args.sql, str(error))) from None
        except BrokenPipeError:  # A reader such as `head` has all that it wants.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
