"""`datadiet report`: write one HTML page on the site's readers, the gate and the study."""

import argparse
from pathlib import Path

import duckdb

from datadiet.commands import test
from datadiet.dbt_plugin.project import Dbt
from datadiet.report import page, scope
from datadiet.report.study import conduct
from datadiet.store.home import home_path
from datadiet.store.sql import literal
from python_udfs.errors import DietError


def time_zone(name: str | None = None) -> str:
    """The zone of this name, or else the machine's."""
    with duckdb.connect() as db:
        try:
            if name:
                db.execute(f"set TimeZone = {literal(name)}")
        except duckdb.Error as error:
            raise argparse.ArgumentTypeError(str(error).partition("Error: ")[2]) from None
        return db.sql("select current_setting('TimeZone')").fetchall()[0][0]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("report.html"), metavar="FILE", help="default: report.html"
    )
    parser.add_argument(
        "--time-zone",
        type=time_zone,
        metavar="ZONE",
        help="for the hours of the day, such as Europe/Berlin; default: this machine's",
    )
    scope.add_arguments(parser)


def write(
    out: Path, asked: scope.Scope, verdicts: dict[str, str | None], zone: str | None = None
) -> None:
    html = page.render(asked, verdicts, conduct(asked), time_zone(zone))
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(html, encoding="utf-8")
    print(f"Wrote the report to {out}")


def execute(args: argparse.Namespace) -> None:
    asked, out = scope.Scope.of(args), args.out.expanduser()
    if out.resolve().is_relative_to(home_path() / "public"):
        raise DietError("The report shows retained figures, so it cannot go into public/.")
    verdicts = test.check(Dbt(args.vars, args.target))
    write(out, asked, verdicts, args.time_zone)
    test.conclude(verdicts)
