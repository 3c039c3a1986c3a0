"""`datadiet publish`: run the gate, and write the public marts as a static open-data site."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from datadiet.commands import test
from datadiet.dbt_plugin.project import Dbt
from datadiet.publish import site
from datadiet.publish.edition import Edition
from datadiet.publish.target import Target
from datadiet.report import words
from datadiet.report.catalog import Marts, open_marts
from datadiet.report.engines import locked_home
from datadiet.report.scope import Scope
from python_udfs.errors import DietError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("place", metavar="DIR_OR_URL", help="a folder, or s3://bucket/prefix")


def execute(args: argparse.Namespace) -> None:
    settings, target = Scope(args.vars).settings, Target(args.place)
    dbt = Dbt(args.vars, args.target)
    test.conclude(test.check(dbt))
    nodes = dbt.load_manifest().nodes.values()
    models = {node.name: node for node in nodes if node.resource_type == "model"}
    with locked_home() as home, open_marts("public") as db, TemporaryDirectory() as work:
        edition = Edition(target, Path(work))
        try:
            site.publish(edition, Marts(db), models, settings, home.state["release_period"])
        except duckdb.Error as error:
            raise DietError(f"Nothing was published: {error}") from None
    print(
        f"The site in {args.place} has {words.counted(len(edition.entries), 'file')}: "
        f"{len(edition.changed):,} written and {len(edition.stale):,} removed."
    )
