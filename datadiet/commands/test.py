"""`datadiet test`: the privacy gate."""

import argparse
from typing import Any

from datadiet.dbt_plugin.project import Dbt, failures, plain
from python_udfs.errors import DietError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The gate needs only the home and the settings."""


def show_notes(event: Any) -> None:
    if event.info.name == "JinjaLogInfo":
        print(event.info.msg)
    elif event.info.name == "LogTestResult" and event.data.status == "warn":
        print(f"Warning: {event.data.name} found {event.data.num_failures} offenders.")


def check(dbt: Dbt) -> dict[str, str | None]:
    """Each data test's name, with why it failed if it did."""
    results = dbt.invoke("test", "--resource-type=test", on_event=show_notes)
    failed = {
        result.node.name: f"{result.failures} offenders"
        if result.status == "fail"
        else plain(result.message)
        for result in failures(results)
    }
    names = [result.node.name for result in results if result.node.resource_type == "test"]
    if not names:
        raise DietError("The gate found no test to run.")
    return dict.fromkeys(names) | failed


def conclude(verdicts: dict[str, str | None]) -> None:
    if failed := [f"  {name}: {why}" for name, why in verdicts.items() if why]:
        raise DietError("\n".join(["The privacy gate FAILED.", *failed]))
    print(f"The privacy gate passed: {len(verdicts)} tests.")


def execute(args: argparse.Namespace) -> None:
    conclude(check(Dbt(args.vars, args.target)))
