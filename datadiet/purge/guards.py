"""Refuse a purge that looks like a mistake."""

import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from datadiet.store.home import ZONE_MODES
from python_udfs.errors import DietError

MIN_DEPTH = 3
LONGEST_ROTATION_DAYS = 32  # A month, and the part of a day until logrotate runs.


def checked_root(path: Path, home: Path) -> Path:
    """The real folder that `path` names, if it is one that may be purged."""
    if path.is_symlink():
        raise DietError(f"{path} is a symbolic link, which purge does not follow. Name the folder.")
    root = path.resolve()
    if len(root.parents) < MIN_DEPTH or Path.home().resolve().is_relative_to(root):
        raise DietError(
            f"{root} is too shallow to purge. Name a folder at least {MIN_DEPTH} levels deep, "
            "such as /var/log/nginx, that is not your home folder."
        )
    for zone in ((home / name).resolve() for name in ZONE_MODES):
        if root.is_relative_to(zone) or zone.is_relative_to(root):
            raise zone_error(zone)
    for folder in (root, *root.parents):
        check_not_zone(folder)
    if not (root.is_dir() and os.access(root, os.R_OK | os.X_OK)):
        raise DietError(f"{path} is not a folder that this user can read.")
    return root


def check_not_zone(folder: Path) -> None:
    """Knows any datadiet home by its folders, since DATADIET_HOME may be unset or another's."""
    if folder.name in ZONE_MODES:
        present = {name for name in ZONE_MODES if (folder.parent / name).is_dir()}
        if "retained" in present and len(present) > 1:
            raise zone_error(folder)


def zone_error(zone: Path) -> DietError:
    return DietError(
        f"{zone} belongs to a datadiet home, so no path in or above it can be purged: public/ and "
        "retained/ are kept for ever, and private/ expires by itself."
    )


def excess_days(files: Iterable[frozenset[date]], max_days: int) -> int | None:
    """How many days the files mostly hold, if that is more than a routine run deletes.

    One file is always routine, though it may hold a week or a month.
    """
    latest = [sorted(days)[-LONGEST_ROTATION_DAYS:] for days in set(files)]
    count = len(set().union(*latest))
    return count if count > max([max_days, *map(len, latest)]) else None
