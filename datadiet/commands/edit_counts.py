"""`datadiet edit-counts`: `edit_count_buckets_daily`, a row for each day and a column a bucket."""

import argparse
import csv
import io
import sys
from datetime import timedelta
from pathlib import Path

from datadiet.commands.query import open_marts
from datadiet.dbt_plugin.project import PROJECT
from datadiet.events.rules import table_name
from datadiet.store.sql import read_seed
from python_udfs.errors import DietError

DELIMITERS = {"csv": ",", "tsv": "\t"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--table", help="one event table (default: the sum over all)")
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    parser.add_argument("--format", choices=DELIMITERS, help="default: by the file's name, or csv")


def report(table: str | None) -> list[list[object]]:
    """A cell that was withheld is empty, like one without events, and no total tells them apart."""
    with open_marts() as db:
        seed = read_seed(PROJECT / "seeds/edit_count_buckets.csv")
        seeded = [row[0] for row in db.sql(f"select bucket from {seed} order by lowest").fetchall()]
        rows = db.execute(
            "select day, edit_count_bucket, sum(event_count) from edit_count_buckets_daily "
            "where event_table = coalesce(?, event_table) group by all",
            [table and table_name(table)],
        ).fetchall()
    if table and not rows:
        raise DietError(f"No edit counts are published for the table {table}.")
    cells = {(day, bucket): count for day, bucket, count in rows}
    buckets = seeded + sorted({bucket for _, bucket in cells}.difference(seeded))
    days = sorted({day for day, _ in cells})
    if days:
        days = [days[0] + timedelta(days=n) for n in range((days[-1] - days[0]).days + 1)]
    return [["day", *buckets], *([day, *(cells.get((day, b)) for b in buckets)] for day in days)]


def execute(args: argparse.Namespace) -> None:
    suffix = args.out.suffix.lower().lstrip(".") if args.out else ""
    delimiter, text = DELIMITERS.get(args.format or suffix, ","), io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(report(args.table))
    if args.out:
        args.out.write_text(text.getvalue(), encoding="utf-8")
    else:
        sys.stdout.write(text.getvalue())
