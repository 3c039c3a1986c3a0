"""Rows for a terminal, a spreadsheet or a program. A visitor's text stays text in each."""

import csv
import re
import sys
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from duckdb import DuckDBPyRelation as Relation

from datadiet.report.words import printable
from datadiet.store.sql import identifier, literal

# A spreadsheet would run such a cell. A lone `-`, the marts' missing value, it leaves alone.
FORMULA = r"^[\s']*(?:[=+@]|-[\s\S])"
NUMBER_TYPES = r"u?(tiny|small|big|huge)?int(eger)?|decimal|float|double"
# DuckDB's tables escape the ASCII control characters, but not these.
TERMINAL_CONTROLS = r"[\x{80}-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]"
MOST_TERMINAL_ROWS = 1000


def each_column(rows: Relation, change: Callable[[str, str], str]) -> Relation:
    """`change` gets a column and its type. Columns go by position, as names may repeat."""
    columns = enumerate(zip(rows.columns, rows.types, strict=True), start=1)
    return rows.project(
        ", ".join(
            f"{change(f'#{n}', kind.id)} as {identifier(name)}" for n, (name, kind) in columns
        )
    )


def cells(rows: Relation) -> Relation:
    """Every value as text, with an apostrophe before each that a spreadsheet would run."""

    def cell(column: str, kind: str) -> str:
        text = f"{column}::varchar"
        if re.fullmatch(NUMBER_TYPES, kind):
            return text
        return f"if(regexp_matches({text}, {literal(FORMULA)}), '''' || {text}, {text})"

    return each_column(rows, cell)


def records(rows: Relation) -> Iterator[tuple[Any, ...]]:
    for batch in rows.to_arrow_reader(10_000):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def print_table(rows: Relation) -> None:
    """A terminal gets what fits it. A pipe gets every row and whole columns, in plain lines."""

    def harmless(column: str, kind: str) -> str:
        replaced = f"regexp_replace({column}, '{TERMINAL_CONTROLS}', '\ufffd', 'g')"
        return replaced if kind == "varchar" else column

    if sys.stdout.isatty():
        each_column(rows, harmless).show(max_rows=MOST_TERMINAL_ROWS)
        return
    texts = each_column(rows, lambda column, _: f"coalesce({column}::varchar, 'NULL')")
    lines = [list(map(printable, row)) for row in chain([rows.columns], records(texts))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    layout = "  ".join(
        f"{{:{'>' if re.fullmatch(NUMBER_TYPES, kind.id) else '<'}{width}}}"
        for kind, width in zip(rows.types, widths, strict=True)
    )
    sys.stdout.writelines(layout.format(*line).rstrip() + "\n" for line in lines)


def print_csv(rows: Relation) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    # `pivot` makes column names of values.
    writer.writerow(f"'{name}" if re.match(FORMULA, name) else name for name in rows.columns)
    writer.writerows(records(cells(rows)))


def print_json(rows: Relation) -> None:
    """An array with one object on each line."""

    def finite(column: str, kind: str) -> str:
        return f"if(isfinite({column}), {column}, null)" if kind in ("float", "double") else column

    objects = each_column(rows, finite).project("to_json(struct_pack(*columns(*)))")
    sys.stdout.write("[")
    sys.stdout.writelines(f"{',' * (n > 0)}\n{text}" for n, (text,) in enumerate(records(objects)))
    sys.stdout.write("\n]\n")


PRINTERS = {"table": print_table, "csv": print_csv, "json": print_json}
