"""The home's folders, its lock, and what it remembers after the private rows are gone."""

import os
import re
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from datadiet.store import files
from datadiet.store.tables import Table
from python_udfs.errors import DietError

FORMAT_VERSION = 1
ZONE_MODES = {"private": 0o700, "retained": 0o750, "public": 0o755}
LOCK_WAIT_SECONDS = 5


def mounted_path(setting: str, text: str) -> Path:
    if url := re.match(r"[a-zA-Z][a-zA-Z0-9+]+:(?=/)", text):
        raise DietError(
            f"{setting} is a URL ({url[0]}), and datadiet takes only paths. "
            "Mount the store, at the same path on every node, and give that path."
        )
    return Path(text).expanduser()


def home_path() -> Path:
    return mounted_path("DATADIET_HOME", os.environ.get("DATADIET_HOME") or "warehouse").resolve()


class Home:
    def __init__(self) -> None:
        self.path = home_path()
        self.private = self.path / "private"
        self.stage, self.scratch, self.spill = (
            self.private / name for name in ("_stage", "_scratch", "_spill")
        )
        self.state_file = self.path / "state.json"
        self.state: dict[str, Any] = {}
        self._tables: dict[Path, Table] = {}
        self._lock = FileLock(self.private / "_lock", thread_local=False)

    def open(self, create: bool) -> None:
        """Take the lock, which the system frees when a process dies, and read the state."""
        if sign := re.search(r"[?\\]", str(self.path)):
            raise DietError(
                f"The home's path cannot hold `{sign[0]}`: {self.path}. Change DATADIET_HOME."
            )
        if not create and not self.state_file.exists():
            raise DietError(f"The home {self.path} has never been run. Is DATADIET_HOME right?")
        if not self.state_file.exists() and any(self.path.glob("*/*/[0-9]*_[0-9]*")):
            raise DietError(
                f"{self.state_file} is missing. Restore it: without it, periods that are "
                "already published could be released again."
            )
        self._read_state()
        self.make_zones()
        try:
            self._lock.acquire(timeout=LOCK_WAIT_SECONDS)
        except Timeout:
            raise DietError(f"Another run is using {self.path}. Try again when it ends.") from None
        self._read_state()

    def close(self) -> None:
        self._lock.release()

    def make_zones(self) -> None:
        for zone, mode in ZONE_MODES.items():
            (self.path / zone).mkdir(mode, parents=True, exist_ok=True)
        if self.private.stat().st_mode & 0o077:
            self.private.chmod(ZONE_MODES["private"])

    def _read_state(self) -> None:
        fresh: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "batch": 0,
            "finished_batch": 0,
            "first_open_day": "",  # Like the batch, as of the last whole run.
            "seen": {},
            "reopened": {},
            "has_succeeded": False,
        }
        self.state = fresh | files.read_json(self.state_file)
        if self.state["format_version"] > FORMAT_VERSION:
            raise DietError(
                f"The home {self.path} has format version {self.state['format_version']}, and "
                f"this datadiet reads up to {FORMAT_VERSION}. Upgrade datadiet."
            )

    def save(self) -> None:
        files.write_json(self.state_file, self.state)

    def table(self, zone: str, name: str) -> Table:
        folder = self.path / zone / name
        if folder not in self._tables:
            self._tables[folder] = Table(folder)
        return self._tables[folder]

    def tables(self, zone: str) -> list[Table]:
        """Every table on disk, whether or not a model still writes it."""
        root = self.path / zone
        found = [*root.glob("[!_]*/empty.parquet")]
        for group in root.glob("[!_]*/"):
            if group / "empty.parquet" not in found:
                found += group.glob("*/empty.parquet")
        return [self.table(zone, str(file.parent.relative_to(root))) for file in sorted(found)]

    def seen(self, table: Table) -> dict[str, int]:
        """The highest part number that each period of a private table has ever had."""
        seen = self.state["seen"].setdefault(str(table.folder.relative_to(self.private)), {})
        seen.update({period: part.number for period, part in table.latest().items()})
        return seen

    def sealed(self, table: Table) -> set[str]:
        """Periods whose rows are gone. They take no new ones, which could not be told from old."""
        return self.seen(table).keys() - table.latest().keys()
