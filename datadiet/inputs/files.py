"""The user's input files, and the ledger of those already read."""

import glob
import hashlib
import json
import os
import re
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from datadiet.inputs import buckets
from datadiet.store import files
from datadiet.store.home import Home, mounted_path
from python_udfs.errors import DietError

PATH_SETTINGS = ("webrequest_path", "events_path", "device_visits_path")
SAMPLE_BYTES = 4096
FETCHES_AT_ONCE = 32
PATTERN_DAYS = 30
HIDDEN = re.compile(r"[._]|lost\+found$|ELBAccessLogTestFile$|ownership-challenge-")
ERROR_LOG = re.compile(r"(^|[._-])error[._]log($|[.-])")
# A file that has not changed for this long is no longer being written.
WRITING_SECONDS = 3600


class Unreadable(DietError):
    """One file cannot be read. It is left out, and the rest goes on."""

    def __init__(self, file: InputFile, problem: str) -> None:
        super().__init__(f"{file.name} {problem}")
        self.name = file.name


class Unfinished(Unreadable):
    """A file that may only be half written, or in the middle of its rotation."""


@dataclass(frozen=True)
class InputFile:
    """A file as it was when listed. `version` survives a rename, and no change of content.

    `name` is its path or URL, and `below` its way down from the folder that the setting names.
    An object of a bucket is read from a private copy at `path`.
    """

    path: Path
    size: int
    modified_ns: int
    inode: int
    version: str
    name: str
    below: tuple[str, ...] = ()

    @classmethod
    def at(cls, path: Path, below: tuple[str, ...] = ()) -> InputFile:
        status = path.stat()
        version = version_of(path, status.st_size, status.st_mtime_ns)
        facts = (status.st_size, status.st_mtime_ns, status.st_ino)
        return cls(path, *facts, version, str(path), below)

    @property
    def is_object(self) -> bool:
        return buckets.is_url(self.name)

    @property
    def modified(self) -> float:
        return self.modified_ns / 1e9

    def may_be_written(self, now: datetime) -> bool:
        return self.modified >= now.timestamp() - WRITING_SECONDS

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Unreadable(self, f"cannot be read: {error.strerror or error}.") from None


def version_of(path: Path, size: int, modified_ns: int) -> str:
    with path.open("rb") as file:
        head = file.read(min(size, SAMPLE_BYTES))
        file.seek(max(0, size - SAMPLE_BYTES))
        sample = b"%d %d %b%b" % (size, modified_ns, head, file.read(min(size, SAMPLE_BYTES)))
    return hashlib.sha256(sample).hexdigest()[:24]


def as_list(patterns: str | Iterable[str] | None) -> list[str]:
    return [patterns] if isinstance(patterns, str) and patterns else list(patterns or [])


def patterns_of(settings: Mapping[str, Any]) -> dict[str, str]:
    """Each input pattern, made absolute, with the setting that gives it."""
    return {
        str(Path(pattern).expanduser().absolute()): name
        for name in PATH_SETTINGS
        for pattern in as_list(settings.get(name))
        if not buckets.is_url(pattern)
    }


def matches(pattern: str) -> list[Path]:
    path = Path(pattern).expanduser()
    return [path] if path.exists() else [*map(Path, glob.glob(str(path), recursive=True))]  # noqa: PTH207


def walk(pattern: str, setting: str, problems: list[str]) -> dict[Path, tuple[str, ...]]:
    """The files of a file, folder or glob, each with its way down from what matched."""

    def refuse(error: OSError) -> None:
        problems.append(f"{error.filename} cannot be read: {error.strerror}.")

    # A glob passes over the folders that it cannot read without a word.
    whole = Path(pattern).expanduser()
    for level in (level for level in (whole, *whole.parents) if glob.has_magic(str(level))):
        for folder in (folder for folder in matches(str(level.parent)) if folder.is_dir()):
            try:
                os.scandir(folder).close()
            except OSError as error:
                if is_visible([folder.name], setting):
                    refuse(error)
    found: dict[Path, tuple[str, ...]] = {}
    for match in matches(pattern):
        for parent, folders, names in match.walk(on_error=refuse) if match.is_dir() else ():
            folders[:] = [name for name in folders if is_visible([name], setting)]
            below = parent.relative_to(match).parts
            found |= {parent / n: (*below, n) for n in names if is_visible([n], setting)}
        found.setdefault(match, ())
    # A file that cannot be looked at is kept, so that it is named.
    return {path.resolve(): below for path, below in found.items() if not is_no_file(path)}


def is_no_file(path: Path) -> bool:
    try:
        return not stat.S_ISREG(path.stat().st_mode)
    except OSError as error:
        return not isinstance(error, PermissionError)


def expand(pattern: str, setting: str) -> set[Path]:
    return set(walk(pattern, setting, []))


def is_visible(names: Sequence[str], setting: str) -> bool:
    """Below a folder, names that start with `.` or `_` are skipped, and so are the error logs that
    a web server keeps beside its access logs, and the files by which a CDN tests a bucket."""
    is_log = setting == "webrequest_path"
    return not any(HIDDEN.match(name) or (is_log and ERROR_LOG.search(name)) for name in names)


def local_files(setting: str, pattern: str, problems: list[str]) -> Iterator[InputFile]:
    for path, below in walk(str(mounted_path(setting, pattern)), setting, problems).items():
        try:
            yield InputFile.at(path, below)
        except FileNotFoundError:
            continue  # It was rotated away just now.
        except OSError as error:
            problems.append(f"{path} cannot be read: {error.strerror}.")


def objects(setting: str, pattern: str) -> Iterator[InputFile]:
    try:
        for found, below in buckets.list_objects(pattern):
            if is_visible(below, setting):
                url, size, modified_ns = buckets.SCHEME + found.path, found.size, found.mtime_ns
                version = hashlib.sha256(f"{url} {size} {modified_ns}".encode()).hexdigest()[:24]
                yield InputFile(Path(version), size, modified_ns, 0, version, url, below)
    except (OSError, ValueError) as error:
        raise DietError(f"{setting} cannot list {pattern}: {error}") from None


def list_files(
    setting: str, patterns: str | Iterable[str] | None, problems: list[str] | None = None
) -> list[InputFile]:
    """Files and folders that cannot be read are added to `problems`."""
    listed: dict[str, InputFile] = {}
    problems = [] if problems is None else problems
    for pattern in as_list(patterns):
        count, is_url = len(problems), buckets.is_url(pattern)
        found = [
            *(objects(setting, pattern) if is_url else local_files(setting, pattern, problems))
        ]
        if not found and len(problems) == count:
            raise DietError(f"{setting} matches no file: {pattern}")
        listed |= {file.name: file for file in found}
    return [listed[name] for name in sorted(listed)]


def fetched(
    listed: Sequence[InputFile], folder: Path
) -> tuple[list[InputFile], dict[InputFile, str]]:
    """The files, with a private copy of each object, and why any could not be fetched."""
    failures = {}

    def fetch(file: InputFile) -> InputFile | None:
        folder.mkdir(parents=True, exist_ok=True)
        copy = folder / file.version
        try:
            buckets.fetch(file.name, copy)
        except OSError as error:
            failures[file] = f"{file.name} cannot be fetched: {error}"
            return None
        return replace(file, path=copy, size=copy.stat().st_size, inode=copy.stat().st_ino)

    with ThreadPoolExecutor(FETCHES_AT_ONCE) as pool:
        copies = [*filter(None, pool.map(fetch, [file for file in listed if file.is_object]))]
    return [file for file in listed if not file.is_object] + copies, failures


class Ledger:
    """Only saves work: a file that it forgets is read again, and its rows still count once."""

    def __init__(self, home: Home) -> None:
        self.file = home.private / "_inputs.json"
        self.workspace = home.spill / "inputs"
        self.content: dict[str, Any] = {
            "files": {},
            "sizes": {},
            "patterns": {},
            "last_used": {},
            "tails": [],
            "needed": {},
            "streaks": {},
            "formats": [],
        }
        with suppress(ValueError, TypeError):  # A damaged ledger is made anew.
            self.content |= json.loads(self.file.read_bytes()) if self.file.exists() else {}
        self.versions = set(self.content["files"].values())

    def has_read(self, file: InputFile) -> bool:
        return file.version in self.versions

    def earlier(self, file: InputFile) -> InputFile | None:
        """The file as it was last read, if it has only grown since, and by less than it had."""
        size, modified_ns = self.content["sizes"].get(file.name, (0, 0))
        is_grown = size <= file.size < 2 * size
        if is_grown and version_of(file.path, size, modified_ns) in self.versions:
            return replace(file, size=size)
        return None

    def gone(self, patterns: str | Iterable[str] | None, listed: Sequence[InputFile]) -> set[str]:
        """The objects that were read under these patterns, and that their bucket has no more."""
        urls = [*filter(buckets.is_url, as_list(patterns))]
        unlisted = self.content["files"].keys() - {file.name for file in listed}
        return {
            name for name in unlisted if any(buckets.below(url, name) is not None for url in urls)
        }

    def record(
        self,
        read: Sequence[InputFile],
        patterns: dict[str, str],
        tails: list[Any],
        gone: Collection[str] = (),
    ) -> None:
        before = self.content
        known = before["files"] | {file.name: file.version for file in read}
        if known == before["files"]:
            return
        today = datetime.now(UTC).toordinal()
        last_used = dict.fromkeys(before["patterns"], today) | before["last_used"]
        last_used |= dict.fromkeys(patterns, today)
        # Purge spares unread files under these, so one that another has replaced must lapse.
        used = {
            pattern: setting
            for pattern, setting in (before["patterns"] | patterns).items()
            if matches(pattern)
            if setting not in patterns.values() or today - last_used[pattern] < PATTERN_DAYS
        }
        sizes = before["sizes"] | {
            file.name: [file.size, file.modified_ns] for file in read if not file.is_object
        }
        kept = {
            name
            for name in known
            if name not in gone and (buckets.is_url(name) or Path(name).exists())
        }
        self.update(
            files={name: version for name, version in known.items() if name in kept},
            sizes={name: size for name, size in sizes.items() if name in kept},
            patterns=used,
            last_used={pattern: last_used[pattern] for pattern in used},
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
