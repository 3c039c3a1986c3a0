"""Remove what is personal and old. It needs nothing but the folders under `private/`."""

from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path

import pyarrow.parquet as pq

from datadiet.inputs.files import Ledger
from datadiet.store import files
from datadiet.store.home import Home
from datadiet.store.models import Model
from datadiet.store.tables import Part, Table
from python_udfs.errors import DietError

GRACE = timedelta(days=1)


def is_resting(folders: list[Path], now: datetime) -> bool:
    written = (file.stat().st_mtime for f in folders for file in f.rglob("*") if file.is_file())
    return max(written, default=0) <= (now - GRACE).timestamp()


def holds_values(file: Path, columns: list[str]) -> bool:
    """Whether any of the columns has a value other than NULL and false, by the file's footer."""
    footer = pq.read_metadata(file)
    chunks = (
        footer.row_group(group).column(footer.schema.names.index(name))
        for group in range(footer.num_row_groups)
        for name in columns
    )
    return any(chunk.statistics and chunk.statistics.max for chunk in chunks)


def is_logged(home: Home, model: Model) -> bool:
    """Whether the rows that a model with `needs_retention` follows have what it counts."""
    held = files.parquet_files(home.table("private", model.meta["follows"]).folder)
    return any(holds_values(file, model.meta["needs_retention"]["once_logged"]) for file in held)


def check_retention(home: Home, model: Model, retention_days: int) -> None:
    """Refuse a retention that would take rows away before a model has counted them."""
    need = model.meta.get("needs_retention")
    if need and retention_days < need["days"] and is_logged(home, model):
        raise DietError(
            f"retention_days must be at least {need['days']}, not {retention_days}: "
            f"{model.name} counts from all the requests of a {model.meta['period']}."
        )


def last_expired_day(retention_days: int, now: datetime) -> str:
    return f"{now - timedelta(days=retention_days):%Y-%m-%d}"


def expire(home: Home, retention_days: int, now: datetime) -> int:
    """Remove each day that is past retention and has rested, from all private tables at once.

    The rest lets old logs be loaded and gated. Returns how many days went.
    """
    for leftovers in (home.stage, home.spill):
        files.remove(leftovers)
    if is_resting([home.scratch], now):
        files.remove(home.scratch)

    last_day = last_expired_day(retention_days, now)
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
