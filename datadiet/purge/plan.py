"""Decide what may go. A file goes only if it has a date, and every date it has is old."""

import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from pathlib import Path

from datadiet.purge.contents import READ_ERRORS, date_contents
from datadiet.purge.guards import check_not_zone
from datadiet.purge.paths import date_path
from datadiet.purge.span import Span

# As logrotate names them, or as IIS does: u_ex240309.log.
ROTATED = re.compile(r"([a-z][.-]\d+|\.(old|gz|bz2|xz|zst)|ex\d{4,8}(_x)?\.log)$", re.IGNORECASE)


class Kept(StrEnum):
    RECENT = "newer than the cut-off"
    FUTURE = "holds a time in the future"
    UNDATED = "cannot be dated"
    LIVE = "not rotated, so a server may have it open"
    NOT_INGESTED = "not ingested yet"
    NOT_AN_INPUT = "rotated from an input, but not read; add it to the input's path"
    NOT_A_FILE = "a symbolic link or special file"
    UNREADABLE = "unreadable or damaged"
    CHANGED = "changed during the purge"


@dataclass(frozen=True)
class Target:
    span: Span
    days: frozenset[date]  # those that it mostly holds
    status: os.stat_result  # From before the file was read.


@dataclass
class Plan:
    targets: dict[Path, Target] = field(default_factory=dict)
    kept: dict[Path, Kept] = field(default_factory=dict)
    old_folders: set[Path] = field(default_factory=set)  # These go once they are empty.

    def spare(self, paths: Iterable[Path], reason: Kept) -> None:
        for path in paths:
            if self.targets.pop(path, None):
                self.kept[path] = reason


def make_plan(roots: Iterable[Path], cutoff: datetime) -> Plan:
    plan = Plan()
    roots = set(roots)
    pending = [(root, root) for root in roots if not roots.intersection(root.parents)]
    while pending:
        path, root = pending.pop()
        try:
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):
                check_not_zone(path)
                pending += [(child, root) for child in path.iterdir()]
                plan.old_folders.update(old_folders(path, root, cutoff))
            elif isinstance(verdict := judge(path, root, status, cutoff), Target):
                plan.targets[path] = verdict
            else:
                plan.kept[path] = verdict
        except READ_ERRORS:
            plan.kept[path] = Kept.UNREADABLE
    plan.old_folders -= roots
    return plan


def judge(path: Path, root: Path, status: os.stat_result, cutoff: datetime) -> Target | Kept:
    if not stat.S_ISREG(status.st_mode):
        return Kept.NOT_A_FILE
    try:
        named = date_path(path, root)
    except ValueError:
        return Kept.UNDATED
    if named and named.end > cutoff:
        return Kept.RECENT
    contents = date_contents(path, cutoff)
    if contents.span and contents.span.end > cutoff:
        # One wrong clock can keep a file for ever, so such a file is listed.
        is_future = contents.span.end > datetime.now(UTC) + timedelta(days=2)
        return Kept.FUTURE if is_future else Kept.RECENT
    if contents.span and contents.is_log:
        is_rotated = named or ROTATED.search(path.name)
        return Target(contents.span, contents.days, status) if is_rotated else Kept.LIVE
    return Target(named, named.days(), status) if named else Kept.UNDATED


def old_folders(folder: Path, root: Path, cutoff: datetime) -> list[Path]:
    """The folder if its period is over, with the year and month above a day as in 2020/01/31."""
    with suppress(ValueError):
        if (span := date_path(folder, root)) and span.end <= cutoff:
            above = [parent for parent in folder.parents[:2] if parent.name.isdigit()]
            return [path for path in (folder, *above) if path.is_relative_to(root)]
    return []
