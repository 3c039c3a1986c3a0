"""The user's input files, and the ledger of those already read."""

import glob
import hashlib
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datadiet.store import files
from datadiet.store.home import Home, mounted_path
from python_udfs.errors import DietError

PATH_SETTINGS = ("webrequest_path", "events_path", "device_visits_path")
SAMPLE_BYTES = 4096
ERROR_LOG = re.compile(r"(^|[._-])error[._]log($|[.-])")


@dataclass(frozen=True)
class InputFile:
    """A file as it was when listed. `version` survives a rename, and no change of content."""

    path: Path
    size: int
    modified: float
    inode: int
    version: str

    @classmethod
    def at(cls, path: Path) -> InputFile:
        with path.open("rb") as file:
            status = path.stat()
            head = file.read(SAMPLE_BYTES)
            file.seek(max(0, status.st_size - SAMPLE_BYTES))
            sample = b"%d %d %b%b" % (
                status.st_size,
                status.st_mtime_ns,
                head,
                file.read(SAMPLE_BYTES),
            )
        version = hashlib.sha256(sample).hexdigest()[:24]
        return cls(path, status.st_size, status.st_mtime, status.st_ino, version)


def as_list(patterns: str | Iterable[str] | None) -> list[str]:
    return [patterns] if isinstance(patterns, str) and patterns else list(patterns or [])


def patterns_of(settings: Mapping[str, Any]) -> dict[str, str]:
    """Each input pattern, made absolute, with the setting that gives it."""
    return {
        str(Path(pattern).expanduser().absolute()): name
        for name in PATH_SETTINGS
        for pattern in as_list(settings.get(name))
    }


def matches(pattern: str) -> list[Path]:
    path = Path(pattern).expanduser()
    return [path] if path.exists() else [*map(Path, glob.glob(str(path), recursive=True))]  # noqa: PTH207


def expand(pattern: str, setting: str) -> set[Path]:
    """The files of a file, folder or glob. Below a folder, names that start with `.` or `_` are
    skipped, and so are the error logs that a web server keeps beside its access logs."""
    found = set()
    for match in matches(pattern):
        below = (p for p in match.rglob("*") if is_visible(p.relative_to(match), setting))
        found |= {path.resolve() for path in (match, *below) if path.is_file()}
    return found


def is_visible(path: Path, setting: str) -> bool:
    is_hidden = any(name.startswith((".", "_")) for name in path.parts)
    return not is_hidden and not (setting == "webrequest_path" and ERROR_LOG.search(path.name))


def list_files(setting: str, patterns: str | Iterable[str] | None) -> list[InputFile]:
    paths = set()
    for pattern in as_list(patterns):
        if not (found := expand(str(mounted_path(setting, pattern)), setting)):
            raise DietError(f"{setting} matches no file: {pattern}")
        paths |= found
    return [InputFile.at(path) for path in sorted(paths)]


class Ledger:
    """Only saves work: a file that it forgets is read again, and its rows still count once."""

    def __init__(self, home: Home) -> None:
        self.file = home.private / "_inputs.json"
        fresh: dict[str, Any] = {"files": {}, "patterns": {}, "tails": [], "needed": {}}
        self.content = fresh | files.read_json(self.file)
        self.versions = set(self.content["files"].values())

    def has_read(self, file: InputFile) -> bool:
        return file.version in self.versions

    def record(self, read: Iterable[InputFile], patterns: dict[str, str], tails: list[Any]) -> None:
        before = self.content
        known = before["files"] | {str(file.path): file.version for file in read}
        if known == before["files"]:
            return
        used = before["patterns"] | patterns
        self.update(
            files={path: version for path, version in known.items() if Path(path).exists()},
            patterns={pattern: setting for pattern, setting in used.items() if matches(pattern)},
            tails=before["tails"] + tails,
        )

    def is_done_with(self, file: InputFile) -> bool:
        return self.has_read(file) and file.version not in self.content["needed"]

    def need(self, read: Iterable[InputFile], settler: str) -> None:
        """Rows that expire before `settler` has had its turn are loaded again from their files."""
        self.update(needed=self.content["needed"] | {file.version: settler for file in read})

    def settle(self, unfinished: Collection[str]) -> None:
        needed = self.content["needed"].items()
        self.update(needed={version: model for version, model in needed if model in unfinished})

    def update(self, **changes: object) -> None:
        if self.content | changes != self.content:
            self.content |= changes
            files.write_json(self.file, self.content)

    def forget_tails(self, last_day: str) -> None:
        """A tail is the digest of one line, so it expires like the line."""
        self.update(tails=[tail for tail in self.content["tails"] if tail["day"] > last_day])


def not_ingested(settings: Mapping[str, Any]) -> set[Path]:
    """Files under the inputs, as set now or as earlier runs had them, that a run still needs."""
    ledger = Ledger(Home())
    patterns = ledger.content["patterns"] | patterns_of(settings)
    paths = {path for pattern, setting in patterns.items() for path in expand(pattern, setting)}
    return {path for path in paths if not ledger.is_done_with(InputFile.at(path))}
