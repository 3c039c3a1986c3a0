"""The `datadiet` command: reads the arguments and hands over to one module of `commands`."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from python_udfs.errors import DietError

COMMANDS = {
    "demo": "make sample inputs, run, gate and report",
    "init": "start a dbt project here, for models of your own",
    "run": "run, then print what was published and hidden",
    "test": "the privacy gate",
    "study": "show what each choice of thresholds would cost, publishing nothing",
    "report": "write one HTML page: the gate's result, the study and the marts",
    "publish": "write the public marts as an open-data site, if the gate passes",
    "query": "query the marts with SQL",
    "edit-counts": "write the public edit-count buckets as CSV or TSV",
    "purge": "delete old raw inputs; a dry run unless given its checksum",
    "forget": "remove a page, value, day or unlisted event field for good; a dry run at first",
    "dummy": "make coherent fake data from a workbook",
}
VARS_FILE = Path("datadiet.yml")


def read_vars(text: str, origin: str) -> dict[str, Any]:
    try:
        values = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise DietError(f"{origin} is not valid YAML: {error}") from None
    if not isinstance(values, dict):
        raise DietError(f"{origin} must be a mapping of settings, such as {{min_ips: 5}}.")
    return values


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="datadiet", description="Keep the statistics, and let everything personal expire."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        command.add_argument("--vars", default="{}", help="settings as YAML, over ./datadiet.yml")
        command.add_argument("--target", default="duckdb", choices=["duckdb", "spark"])
        if name in argv[:1]:  # Only the chosen command's imports are paid for.
            module = importlib.import_module(f"datadiet.commands.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(execute_command=module.execute)
    args = parser.parse_args(argv)
    try:
        saved = VARS_FILE.read_text(encoding="utf-8-sig") if VARS_FILE.exists() else ""
        args.vars = read_vars(saved, str(VARS_FILE)) | read_vars(args.vars, "--vars")
        args.execute_command(args)
    except (DietError, OSError) as error:
        print(f"datadiet: {error}", file=sys.stderr)
        return 1
    return 0
