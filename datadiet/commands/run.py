"""`datadiet run`: `dbt run`, then what was published and hidden."""

import argparse
from contextlib import suppress
from typing import Any

from datadiet.dbt_plugin.project import Dbt, failures, plain
from datadiet.report import summary
from python_udfs.errors import DietError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", nargs="*", metavar="LOG", help="file, folder or glob of logs")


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


def name_damaged_input(failed: list[Any]) -> None:
    """DuckDB does not say in which Parquet file it met a damaged page."""
    from datadiet.dbt_plugin import duckdb, parquet_inputs
    from datadiet.dbt_plugin.bridge import BRIDGE

    if isinstance(BRIDGE.engine, duckdb.DuckDB):
        read, BRIDGE.engine.inputs = BRIDGE.engine.inputs, []  # The engine outlives the run.
        if any(result.node.config.meta.get("input") for result in failed):
            parquet_inputs.check_readable(read)


def build(dbt: Dbt, *selection: str) -> None:
    failed = failures(dbt.invoke("run", *selection, on_event=show_progress))
    if dbt.target == "duckdb":
        name_damaged_input(failed)
    if failed:
        raise DietError("\n".join(plain(result.message) for result in failed))


def run(dbt: Dbt) -> None:
    build(dbt)
    say(summary.describe())


def execute(args: argparse.Namespace) -> None:
    logs = {"webrequest_path": args.logs} if args.logs else {}
    run(Dbt(args.vars | logs, args.target))
