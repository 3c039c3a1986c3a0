"""Remove what is personal and old. It needs nothing but the names of the files in `private/`."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path

from datadiet.store import files
from datadiet.store.home import Home
from datadiet.store.tables import PARTS_FILE
from python_udfs.errors import DietError

# Old logs are kept this long after they are loaded, so that they can be gated.
GRACE = timedelta(days=1)
LONGEST_PAUSE, TIME_TO_MEND_A_CLOCK = timedelta(days=30), timedelta(minutes=55)
DAYS = re.compile(r"(\d{4}-\d\d-\d\d)(?:--(\d{4}-\d\d-\d\d))?")


def last_expired_day(retention_days: int, now: datetime) -> str:
    return f"{now - timedelta(days=retention_days):%Y-%m-%d}"


def is_fresh(path: Path, now: datetime) -> bool:
    """A file from the future was written under a wrong clock, and is not spared."""
    return abs(now.timestamp() - path.stat().st_mtime) < GRACE.total_seconds()


def days_of(path: Path) -> set[str]:
    if not (named := DAYS.match(path.name)):
        return set()
    first, last = (date.fromisoformat(day).toordinal() for day in (named[1], named[2] or named[1]))
    return {str(date.fromordinal(day)) for day in range(first, last + 1)}


def check_clock(home: Home, now: datetime, newest_input: Callable[[], datetime]) -> None:
    """A clock that jumps ahead would expire everything, and release a half-done day."""
    last_run = datetime.fromisoformat(home.state.get("last_run", now.isoformat()))
    if now - last_run > LONGEST_PAUSE and now - newest_input() > LONGEST_PAUSE:
        doubted = datetime.fromisoformat(home.state.get("clock_doubted", last_run.isoformat()))
        if not TIME_TO_MEND_A_CLOCK <= now - doubted <= LONGEST_PAUSE:
            if not timedelta(0) <= now - doubted <= LONGEST_PAUSE:
                home.state["clock_doubted"] = now.isoformat()
                home.save()
            raise DietError(
                f"The clock says {now:%Y-%m-%d}, over {LONGEST_PAUSE.days} days past both the last "
                f"run ({last_run:%Y-%m-%d}) and the newest input. Nothing was changed. If the "
                "clock is right, a run an hour from now goes ahead."
            )
    home.state.pop("clock_doubted", None)
    home.state["last_run"] = now.isoformat()


def expire(home: Home, retention_days: int, now: datetime) -> int:
    """Remove each day past retention from all private tables at once. Returns how many went."""
    for leftovers in (home.stage, home.spill):
        files.remove(leftovers)
    last_day, ahead = last_expired_day(retention_days, now), f"{now + 2 * GRACE:%Y-%m-%d}"
    held = {path: days_of(path) for path in home.private.glob("[!_]*/[0-9]*")}
    old = {day for days in held.values() for day in days if not last_day < day <= ahead}
    due = old.difference(
        *(days for path, days in held.items() if days & old and is_fresh(path, now))
    )
    # A file of several days takes the others with it, so that no table keeps half of a period.
    gone: set[str] = set()
    while doomed := [path for path, days in held.items() if days & (due | gone)]:
        gone.update(*map(held.pop, doomed))
        files.remove(home.scratch)
        for path in doomed:
            files.remove(path)
    if not any(is_fresh(path, now) for path in home.scratch.rglob("*")):
        files.remove(home.scratch)
    kept = set().union(*held.values())
    for path in home.private.glob(f"*/{PARTS_FILE}"):
        with suppress(DietError):  # The table says so when it is next read.
            trim(path, lambda day: day in kept or (day > last_day and day not in gone))
    return len(gone)


def trim(parts_file: Path, is_kept: Callable[[str], bool]) -> None:
    listed, there = files.read_json(parts_file), files.names(parts_file.parent)
    trimmed = {
        "files": {name: runs for name, runs in listed.get("files", {}).items() if name in there},
        "empty": [part for part in listed.get("empty", []) if is_kept(part[:10])],
    }
    if trimmed != listed:
        files.write_json(parts_file, trimmed)
