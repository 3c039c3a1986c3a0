"""Remove what is personal and old. It needs nothing but the folders under `private/`."""

from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path

from python_udfs.storage import files
from python_udfs.storage.home import Home
from python_udfs.storage.inputs import Ledger
from python_udfs.storage.tables import Part, Table

GRACE = timedelta(days=1)


def is_resting(folders: list[Path], now: datetime) -> bool:
    written = (file.stat().st_mtime for f in folders for file in f.rglob("*") if file.is_file())
    return max(written, default=0) <= (now - GRACE).timestamp()


def expire(home: Home, retention_days: int, now: datetime) -> int:
    """Remove each day that is past retention and has rested, from all private tables at once.

    The rest lets old logs be loaded and gated. Returns how many days went.
    """
    for leftovers in (home.stage, home.spill):
        files.remove(leftovers)
    if is_resting([home.scratch], now):
        files.remove(home.scratch)

    last_day = f"{now - timedelta(days=retention_days):%Y-%m-%d}"
    Ledger(home).forget_tails(last_day)
    old: dict[str, list[tuple[Table, Part]]] = defaultdict(list)
    for table in home.tables("private"):
        for part in table.parts:
            if part.period[:10] <= last_day:
                old[part.period[:10]].append((table, part))
    expired = [day for day in old.values() if is_resting([t.path(p) for t, p in day], now)]
    if expired:
        files.remove(home.scratch)
    for table, part in (entry for day in expired for entry in day):
        table.drop(part, home.stage)
    return len(expired)
