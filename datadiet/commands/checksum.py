"""Deleting takes two steps: a dry run prints a checksum, and `--execute` must repeat it."""

import argparse
import hashlib
import json
from collections.abc import Mapping
from typing import Any

from python_udfs.errors import DietError


def add_execute_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--execute", metavar="CHECKSUM", help="delete, given the checksum of the same dry run"
    )


def checksum(command: str, arguments: Mapping[str, Any]) -> str:
    """Covers what was asked for and not what was found, so that a scheduler can keep it."""
    text = json.dumps([command, arguments], sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def is_confirmed(given: str | None, expected: str) -> bool:
    """False for a dry run. The error leaves the right checksum out, so a dry run is not skipped."""
    if given is not None and given.strip().lower() != expected:
        raise DietError(
            "the checksum does not match these arguments, inputs and DATADIET_HOME, so nothing "
            "was deleted. Run without --execute, check the list, and use the checksum it prints."
        )
    return given is not None


def dry_run_notice(expected: str) -> str:
    return f"Dry run: nothing was deleted. To delete, repeat the command with --execute {expected}"
