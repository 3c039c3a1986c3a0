"""One publication: make what changed in a work folder, then swap it into the target."""

import hashlib
import io
import json
from collections.abc import Callable
from pathlib import Path

from datadiet.publish.target import DRAFT, LEDGER, OWN_PATH, Entry, Ledger, Target
from python_udfs.errors import DietError


class Edition:
    def __init__(self, target: Target, work: Path) -> None:
        self.target, self.work, self.present = target, work, target.sizes()
        self.ledger: Ledger = target.read_ledger() if LEDGER in self.present else {}
        self.entries: dict[str, Entry] = {}
        self.changed: dict[str, Path] = {}

    def add(self, path: str, write: Callable[[Path], object], source: str = "") -> Entry:
        """A file whose `source` is the same as last time is not even made."""
        if not OWN_PATH.fullmatch(path):
            raise DietError(f"{path} cannot be a file's name. Rename its model.")
        if path in self.present and path not in self.ledger:
            raise DietError(
                f"{self.target.place} has a file {path} that datadiet did not write. "
                "Nothing was published: move that file, or choose another folder."
            )
        old = self.ledger.get(path)
        if old and old.size != self.present.get(path):
            old = None
        if old and source and old.source == source:
            self.entries[path] = old
            return old
        file = self.work / str(len(self.entries))
        write(file)
        with file.open("rb") as content:
            sha256 = hashlib.file_digest(content, "sha256").hexdigest()
        self.entries[path] = Entry(sha256, file.stat().st_size, source)
        if not old or old.sha256 != sha256:
            self.changed[path] = file
        return self.entries[path]

    def add_text(self, path: str, text: str) -> None:
        self.add(path, lambda file: file.write_text(text, encoding="utf-8"))

    @property
    def stale(self) -> list[str]:
        """Pages come first, so that none is left with a link to a file that has gone."""
        paths = self.ledger.keys() - self.entries.keys()
        return sorted(paths & self.present.keys(), key=lambda path: ("/" in path, path))

    def write_text(self, path: str, text: str) -> None:
        self.target.write(path, io.BytesIO(text.encode()))

    def commit(self, interim: dict[str, str]) -> None:
        """Stopped anywhere, this leaves a site that works, and a ledger with all of our files.

        `interim` has texts for files that would be untrue while the others are swapped. New files
        go first, as nothing links to them yet. Otherwise the order is that of `add`.
        """
        if in_doubt := dict.fromkeys([*self.changed, *self.stale]):
            self.write_text(LEDGER, json.dumps(self.ledger | in_doubt))
        for path in interim.keys() & self.changed.keys() & self.present.keys():
            self.write_text(path, interim[path])
        for path in sorted(self.changed, key=self.present.__contains__):
            with self.changed[path].open("rb") as content:
                self.target.write(path, content)
        self.target.remove(self.stale)
        if in_doubt or self.entries != self.ledger or DRAFT in self.present:
            self.write_text(LEDGER, json.dumps(self.entries))
