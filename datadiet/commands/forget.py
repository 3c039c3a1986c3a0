"""`datadiet forget`: remove a page, a value, a day or unlisted event fields for good."""

import argparse
from collections import Counter
from dataclasses import asdict
from datetime import UTC, date, datetime

from datadiet.commands.checksum import add_execute_argument, checksum, dry_run_notice, is_confirmed
from datadiet.dbt_plugin.project import Dbt
from datadiet.events import forgetting
from datadiet.forget.days import drop_days
from datadiet.forget.request import Value, requested
from datadiet.forget.values import hide_in_events, hide_in_mart
from datadiet.store.catalog import write_catalogs
from datadiet.store.commit import Commit
from datadiet.store.forgotten import STATE_KEY, Forgotten
from datadiet.store.home import ZONES, Home
from datadiet.store.models import read_models
from datadiet.store.sightings import DAYS_KEY, sightings, stored_tables

COPIES = "Publish and report again: earlier copies and backups, and your raw logs, are unchanged."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name, metavar, kind, meaning in [
        ("--page", "PATH", text, "a page to hide or, as '/folder/*', all pages below a folder"),
        ("--value", "FIELD=VALUE", field_and_value, "a value to hide, such as city=Hilo"),
        ("--day", "DAY", day, "a day to remove whole, as 2024-03-09 in UTC"),
    ]:
        parser.add_argument(
            name, action="append", default=[], type=kind, metavar=metavar, help=meaning
        )
    add_execute_argument(parser)


def text(given: str) -> str:
    if not given.strip():  # An unset shell variable must not mean a page.
        raise argparse.ArgumentTypeError("is empty")
    return given


def field_and_value(given: str) -> tuple[str, str]:
    name, _, value = given.partition("=")
    if not (name.strip() and value):
        raise argparse.ArgumentTypeError("must be a column, an = and a value")
    return name.strip().lower(), value


def day(given: str) -> str:
    try:
        parsed = date.fromisoformat(given)
    except ValueError:
        raise argparse.ArgumentTypeError("must be a date such as 2024-03-09") from None
    if parsed > datetime.now(UTC).date():
        raise argparse.ArgumentTypeError("has not begun")
    return str(parsed)


def execute(args: argparse.Namespace) -> None:
    home = Home()
    home.open()
    try:
        (forget_named if args.page or args.value or args.day else forget_unlisted)(home, args)
    finally:
        home.close()


def forget_unlisted(home: Home, args: argparse.Namespace) -> None:
    if not (reasons := forgetting.removals(home, args.vars)):
        print("No retained event is unlisted. To forget something else, see --help.")
        return
    # It covers what was found, so that a later typo cannot ride on an earlier checksum.
    expected = checksum("forget", {"home": home.path, "removes": reasons})
    if confirmed := is_confirmed(args.execute, expected):
        forgetting.remove(home, args.vars)
        # The views of event tables remember their columns.
        write_catalogs(home, read_models(Dbt({}, args.target).load_manifest().flat_graph))
    for why in reasons:
        print(f"{'removed' if confirmed else 'would remove'}: {why}")
    print(COPIES if confirmed else dry_run_notice(expected))


def forget_named(home: Home, args: argparse.Namespace) -> None:
    asked = {name: sorted(set(getattr(args, name))) for name in ("page", "value", "day")}
    expected = checksum("forget", asked | {"home": home.path})
    confirmed = is_confirmed(args.execute, expected)
    # A misspelt field is refused before any day goes.
    values = list(requested(stored_tables(home), asked["page"], asked["value"]))
    if args.day:
        forget_days(home, asked["day"], Commit(home) if confirmed else None)
    if values:
        forget_values(home, values, Commit(home) if confirmed else None)
    print(f"Forgotten. {COPIES}" if confirmed else dry_run_notice(expected))


def forget_days(home: Home, days: list[str], commit: Commit | None) -> None:
    is_held = False
    for stored in stored_tables(home, tuple(ZONES)):
        counts = stored.table.row_counts()
        if count := sum(counts[part] for part in stored.parts_of(days)):
            is_held = True
            print(f"{'removing' if commit else 'would remove'} {count:,} row(s) of {stored}")
        if commit:
            drop_days(commit, stored, days)
    print("" if is_held else "No table has rows of it. ", "Later runs will not load it.", sep="")
    if commit:
        commit.state[DAYS_KEY] = sorted({*home.state.get(DAYS_KEY, []), *days})
        commit.apply()


def forget_values(home: Home, values: list[Value], commit: Commit | None) -> None:
    new, everything = Forgotten(), Forgotten.of(home.state)
    for value in values:
        new, everything = new.with_value(*value), everything.with_value(*value)
    is_held = False
    for stored in stored_tables(home):
        counts: Counter[tuple[bool, str]] = Counter()
        paths = set()
        for seen in sightings(stored, new, anywhere=True):
            counts[seen.is_forgotten_here, seen.column] += seen.row_count
            paths |= {seen.path} if seen.is_forgotten_here else set()
        for (is_hidden, column), count in sorted(counts.items()):
            place = f"{count:,} value(s) of {stored}.{column}"
            if is_hidden:
                print(f"{'hiding' if commit else 'would hide'} {place}")
            else:
                print(f"leaving {place}: the same text, in a field that you did not name")
        is_held |= bool(paths)
        if commit and paths and stored.kinds:
            hide_in_mart(commit, stored, everything)
        elif commit and paths:
            hide_in_events(commit, stored, everything, paths)
    if not is_held:
        print("No lasting table shows it, so check its spelling and case.")
    print("Later runs will hide it.")
    if commit:
        commit.state[STATE_KEY] = asdict(everything)
        commit.apply()
