"""`datadiet forget`: remove for good the retained events that the allow-list no longer allows."""

import argparse

from datadiet.commands.checksum import add_execute_argument, checksum, dry_run_notice, is_confirmed
from datadiet.dbt_plugin.project import Dbt
from datadiet.events import allowlist
from datadiet.events.retained import in_turn, retained_tables
from datadiet.store.catalog import write_catalogs
from datadiet.store.home import Home
from datadiet.store.models import read_models


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_execute_argument(parser)


def execute(args: argparse.Namespace) -> None:
    home = Home()
    home.open(create=False)
    try:
        forget(home, args)
    finally:
        home.close()


def forget(home: Home, args: argparse.Namespace) -> None:
    listed = allowlist.load(args.vars)
    doomed = {table: dict(table.unlisted(listed)) for table in retained_tables(home)}
    reasons = [why for unlisted in doomed.values() for why in unlisted.values()]
    for table in doomed:
        table.settle(in_turn)
    if not reasons:
        print("The allow-list allows all that is retained. There is nothing to remove.")
        return
    # It covers what was found, so that a later typo cannot ride on an earlier checksum.
    expected = checksum("forget", {"home": home.path, "removes": reasons})
    confirmed = is_confirmed(args.execute, expected)
    for table, unlisted in doomed.items():
        days = sorted(part.period[:10] for part in table.table.parts) or ["none"]
        if confirmed and unlisted:
            table.remove(unlisted.keys())
        for why in unlisted.values():
            print(f"{'removed' if confirmed else 'would remove'} ({days[0]} to {days[-1]}): {why}")
    if confirmed:
        manifest = Dbt({}, args.target).load_manifest()
        write_catalogs(home, read_models(manifest.flat_graph["nodes"]))
    else:
        print(dry_run_notice(expected))
