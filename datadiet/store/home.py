"""The home's folders, its lock, and what it remembers after the private rows are gone."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from datadiet.store import files
from datadiet.store.tables import SCHEMA_FILE, Table
from python_udfs.errors import DietError

FORMAT_VERSION = 2
ZONE_MODES = {"private": 0o700, "retained": 0o750, "public": 0o755}
ZONES = list(ZONE_MODES)  # From the least open to the most.
LOCK_WAIT_SECONDS = 5
WAY_BACK = "Restore it, with public/ and retained/, from the last backup, and delete private/."


class NewerFormat(DietError):
    """The one damage after which not even expiry may touch a home."""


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
        self.state_file, self.drafts = self.path / "state.json", self.path / "retained/_commit"
        self.empty_parts = self.path / "retained/_empty_parts"
        self.journal = self.drafts / "journal.json"
        self.state: dict[str, Any] = {}
        self._tables: dict[Path, Table] = {}
        self._lock = FileLock(self.private / "_lock", thread_local=False)

    def open(self, create: bool = False) -> None:
        """For commands that need the tables as this version lays them out."""
        self.lock(create)
        try:
            self.read_state()
            if self.state["format_version"] < FORMAT_VERSION:
                raise DietError(f"The home {self.path} has an older format. `datadiet run` first.")
        except DietError:
            self.close()
            raise

    def lock(self, create: bool) -> None:
        """The system frees the lock when a process dies."""
        if sign := re.search(r"[?\\]", str(self.path)):
            raise DietError(
                f"The home's path cannot hold `{sign[0]}`: {self.path}. Change DATADIET_HOME."
            )
        if not create and not self.state_file.exists() and not self.has_parts():
            raise DietError(f"The home {self.path} has never been run. Is DATADIET_HOME right?")
        for zone, mode in ZONE_MODES.items():
            (self.path / zone).mkdir(mode, parents=True, exist_ok=True)
        if self.private.stat().st_mode & 0o077:
            self.private.chmod(ZONE_MODES["private"])
        try:
            self._lock.acquire(timeout=LOCK_WAIT_SECONDS)
        except Timeout:
            raise DietError(f"Another run is using {self.path}. Try again when it ends.") from None

    def close(self) -> None:
        self._lock.release()

    def has_parts(self) -> bool:
        return any(self.path.glob("*/*/[0-9]*_[0-9]*"))

    def read_state(self) -> None:
        self.finish_commit()
        if not self.state_file.exists() and self.has_parts():
            raise DietError(f"{self.state_file} is missing. {WAY_BACK}")
        state = {"format_version": FORMAT_VERSION, "batch": 0, "has_succeeded": False}
        if self.state_file.exists():
            state = files.read_json(self.state_file, WAY_BACK)
        if not all(isinstance(state.get(name), int) for name in ("format_version", "batch")):
            raise DietError(f"{self.state_file} is damaged. {WAY_BACK}")
        if state["format_version"] > FORMAT_VERSION:
            raise NewerFormat(
                f"The home {self.path} has format version {state['format_version']}, and "
                f"this datadiet reads up to {FORMAT_VERSION}. Upgrade datadiet."
            )
        self.state = state
        for draft in list(self.path.glob("[pr]*/**/.*.draft")):
            draft.unlink()

    def save(self) -> None:
        self.finish_commit()
        files.write_json(self.state_file, self.state)

    def next_number(self) -> int:
        self.state["batch"] += 1
        self.save()
        return self.state["batch"]

    def begin_commit(self, moves: list[tuple[Path, Path]], removals: list[Path]) -> None:
        def inside(paths: Iterable[Path]) -> list[str]:
            return [str(path.relative_to(self.path)) for path in paths]

        for source, _ in moves:
            files.flush(source)
        files.write_json(self.journal, {"moves": [*map(inside, moves)], "remove": inside(removals)})
        files.flush(self.drafts)

    def finish_commit(self) -> None:
        journal = files.read_json(self.journal, WAY_BACK)
        moves = [[self.path / name for name in move] for move in journal.get("moves", [])]
        for source, target in moves:
            if source.exists():
                files.move_into_place(source, target)
        for name in journal.get("remove", []):
            files.remove(self.path / name)
        for folder in {target.parent for _, target in moves if target.exists()}:
            files.flush(folder)
        files.remove(self.journal)
        files.remove(self.drafts)

    def table(self, zone: str, name: str) -> Table:
        folder = self.path / zone / name
        if folder not in self._tables:
            aside = self.empty_parts / f"{name}.json" if zone == "public" else None
            self._tables[folder] = Table(folder, zone == "private", aside)
        return self._tables[folder]

    def move_table(self, name: str, old_zone: str, zone: str) -> None:
        (self.path / old_zone / name).rename(self.path / zone / name)
        self._tables.clear()

    def table_names(self, zone: str) -> list[str]:
        """Every table on disk, whether or not a model still writes it. An area that has many
        keeps them in one folder, as `events_sanitized/clicks`."""
        root, found = self.path / zone, []
        for folder in sorted(root.glob("[!_]*/")):
            is_table = (folder / SCHEMA_FILE).exists()
            found += [folder] if is_table else [f.parent for f in folder.glob(f"*/{SCHEMA_FILE}")]
        return sorted(str(folder.relative_to(root)) for folder in found)

    def tables(self, zone: str) -> list[Table]:
        return [self.table(zone, name) for name in self.table_names(zone)]
