"""`datadiet purge`: delete old raw inputs; a dry run unless given its checksum."""

import argparse
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from datadiet.commands.checksum import add_execute_argument, checksum, dry_run_notice, is_confirmed
from datadiet.inputs.buckets import is_url
from datadiet.inputs.files import PATH_SETTINGS, as_list, not_ingested
from datadiet.purge.guards import checked_root, excess_days
from datadiet.purge.plan import Kept, Plan, Target, make_plan
from datadiet.purge.remove import remove_empty_folders, remove_file
from datadiet.purge.rotations import unread_rotations
from datadiet.store.home import home_path
from python_udfs.errors import DietError

MAX_AGE_DAYS = 36_500
BUCKETS = "Purge leaves buckets to their lifecycle rules."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--path",
        required=True,
        nargs="+",
        action="extend",
        type=folder,
        metavar="DIR",
        help="the folders to purge",
    )
    parser.add_argument(
        "--older-than", required=True, type=days, metavar="DAYS", help="the age of what goes"
    )
    parser.add_argument(
        "--max-days",
        type=days,
        default=10,
        metavar="DAYS",
        help="stop if more days of data than this would go (default: %(default)s)",
    )
    add_execute_argument(parser)


def folder(text: str) -> Path:
    if not text.strip():  # An unset shell variable must not mean the working folder.
        raise argparse.ArgumentTypeError("is empty")
    if is_url(text):
        raise argparse.ArgumentTypeError(f"{text} is not a folder. {BUCKETS}")
    return Path(text).expanduser()


def days(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MAX_AGE_DAYS):
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 to {MAX_AGE_DAYS}")
    return int(text)


def execute(args: argparse.Namespace) -> None:
    home = home_path()
    roots = sorted({checked_root(path, home) for path in args.path})
    # The home and the inputs decide what counts as ingested, so a scheduler that loses them stops.
    arguments = {"paths": roots, "older_than": args.older_than, "max_days": args.max_days}
    inputs = {
        name: [
            p if is_url(p) else Path(p).expanduser().absolute()
            for p in as_list(args.vars.get(name))
        ]
        for name in PATH_SETTINGS
    }
    expected = checksum("purge", arguments | inputs | {"home": home})
    confirmed = is_confirmed(args.execute, expected)

    cutoff = datetime.now(UTC) - timedelta(days=args.older_than)
    plan = make_plan(roots, cutoff)
    plan.spare(not_ingested(args.vars), Kept.NOT_INGESTED)
    plan.spare(unread_rotations(list(plan.targets), args.vars), Kept.NOT_AN_INPUT)
    stop = None
    if excess := excess_days([target.days for target in plan.targets.values()], args.max_days):
        stop = (
            f"{excess:,} days of data would go, and a routine run deletes at most {args.max_days}. "
            f"If that is meant, do a dry run with --max-days {excess} and use its checksum."
        )
    if confirmed and stop:
        raise DietError(f"nothing was deleted: {stop}")

    print(f"Cut-off: {cutoff:%Y-%m-%d %H:%M} UTC. Home: {home}")
    if buckets := [p for paths in inputs.values() for p in paths if isinstance(p, str)]:
        print(f"{BUCKETS} Set one for {', '.join(buckets)}.")
    if confirmed:
        delete(plan)
        return
    for path, target in sorted(plan.targets.items()):
        print(f"would remove {describe(path, target)}")
    report_kept(plan)
    print(f"Would remove {amount(list(plan.targets.values()))}.")
    if stop:
        print(f"With these arguments, a purge would stop today: {stop}")
    print(dry_run_notice(expected))


def delete(plan: Plan) -> None:
    removed, failures = [], []
    for path, target in sorted(plan.targets.items()):
        try:
            gone = remove_file(path, target.status)
        except OSError as error:
            failures.append(f"{shown(path)} ({error.strerror})")
            continue
        if gone:
            removed.append(target)
            print(f"removed {describe(path, target)}", flush=True)
        else:
            plan.spare([path], Kept.CHANGED)
    folders = remove_empty_folders(plan.old_folders)
    report_kept(plan)
    print(f"Removed {amount(removed)}, and {folders:,} empty folder(s).")
    if failures:
        raise DietError("could not remove:\n  " + "\n  ".join(failures))


def report_kept(plan: Plan) -> None:
    for path, reason in sorted(item for item in plan.kept.items() if item[1] != Kept.RECENT):
        print(f"kept {shown(path)}: {reason}")
    for reason, count in sorted(Counter(plan.kept.values()).items()):
        print(f"Kept {count:,} file(s): {reason}.")


def describe(path: Path, target: Target) -> str:
    return f"{shown(path)} (data up to {target.span.end:%Y-%m-%d %H:%M})"


def amount(targets: Sequence[Target]) -> str:
    return f"{len(targets):,} file(s) of {sum(t.status.st_size for t in targets):,} bytes"


def shown(path: Path) -> str:
    return str(path) if str(path).isprintable() else ascii(str(path))
