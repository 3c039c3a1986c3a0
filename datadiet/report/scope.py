"""What a study or report is about: the settings in force and a range of days."""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import yaml

from datadiet.dbt_plugin.project import PROJECT
from datadiet.inputs import settings as rules
from python_udfs.errors import DietError


@dataclass(frozen=True)
class Scope:
    given: Mapping[str, Any]
    target: str = "duckdb"
    first_day: date | None = None
    last_day: date | None = None
    full_geography: bool = False

    def __post_init__(self) -> None:
        rules.check(self.given)
        if self.first_day and self.last_day and self.first_day > self.last_day:
            raise DietError(f"--from {self.first_day} is after --to {self.last_day}.")

    @classmethod
    def of(cls, args: argparse.Namespace) -> Scope:
        return cls(args.vars, args.target, args.first_day, args.last_day, args.full_geography)

    @property
    def settings(self) -> dict[str, Any]:
        project = yaml.safe_load((PROJECT / "dbt_project.yml").read_bytes())
        return project["vars"] | dict(self.given)

    @property
    def has_days(self) -> bool:
        return bool(self.first_day or self.last_day)

    @property
    def days(self) -> tuple[date, date]:
        return self.first_day or date.min, self.last_day or date.max


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2027-01-31") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for flag, end in (("--from", "first"), ("--to", "last")):
        parser.add_argument(
            flag, dest=f"{end}_day", type=day, metavar="DAY", help=f"the {end} day, in UTC"
        )
    parser.add_argument(
        "--full-geography", action="store_true", help="study only users located to a city"
    )
