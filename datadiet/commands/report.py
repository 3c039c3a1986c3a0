"""`datadiet report`: run the gate and the study, and write one HTML page."""

import argparse
from pathlib import Path

from datadiet.commands import test
from datadiet.dbt_plugin.project import Dbt
from datadiet.report import page, scope
from datadiet.report.study import conduct
from datadiet.store.home import home_path
from python_udfs.errors import DietError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("report.html"), metavar="FILE", help="default: report.html"
    )
    scope.add_arguments(parser)


def write(out: Path, asked: scope.Scope, verdicts: dict[str, str | None]) -> None:
    html = page.render(asked, verdicts, conduct(asked))
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(html, encoding="utf-8")
    print(f"Wrote the report to {out}")


def execute(args: argparse.Namespace) -> None:
    asked, out = scope.Scope.of(args), args.out.expanduser()
    if out.resolve().is_relative_to(home_path() / "public"):
        raise DietError("The report shows retained figures, so it cannot go into public/.")
    verdicts = test.check(Dbt(args.vars, args.target))
    write(out, asked, verdicts)
    test.conclude(verdicts)
