"""`datadiet run`: `dbt run`, then what was published and hidden."""

import argparse
from contextlib import suppress
from typing import Any

from datadiet.dbt_plugin import idle, upkeep
from datadiet.dbt_plugin.project import Dbt, failures, plain, project_dir
from datadiet.report import summary
from python_udfs.errors import DietError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", nargs="*", metavar="LOG", help="file, folder or glob of logs")
    parser.add_argument("--full-refresh", action="store_true", help="redo derived models")


def say(line: str) -> None:
    """One write, as dbt's threads report at once. A reader that has left must not stop the run."""
    with suppress(BrokenPipeError):
        print(f"{line}\n", end="", flush=True)


def show_progress(event: Any) -> None:
    if event.info.name == "JinjaLogInfo":
        say(event.info.msg)
    elif event.info.name == "LogModelResult" and event.data.status.endswith(" new"):
        step = event.data
        say(f"  {step.node_info.node_name:<34}{step.execution_time:6.1f} s")


def build(dbt: Dbt, *selection: str) -> None:
    """Personal data expires also when dbt stops before it gets to that, as on a broken model."""
    with upkeep.at_the_latest(dbt.settings, say):
        failed = failures(dbt.invoke("run", *selection, on_event=show_progress))
    if failed:
        raise DietError("\n".join(plain(result.message) for result in failed))


def run(dbt: Dbt, *flags: str) -> None:
    is_first_run = summary.is_new_home()
    build(dbt, *flags)
    say(summary.describe(is_first_run))


def execute(args: argparse.Namespace) -> None:
    settings = args.vars | ({"webrequest_path": args.logs} if args.logs else {})
    if not args.full_refresh and idle.has_nothing_to_do(project_dir(), settings, say):
        say(summary.describe(is_first_run=False))
    else:
        run(Dbt(settings, args.target), *["--full-refresh"] * args.full_refresh)
