"""Find the rotated files of an input that does not match them, and that no run has read."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from datadiet.inputs.files import InputFile, Ledger, matches, patterns_of
from datadiet.store.home import Home

# What logrotate, cronolog and Caddy add to a name: a number or a time, a reason, a compression.
ADDED = re.compile(
    r"(?<![a-z\d])\d[\dtz:]*|\d{6,}|-(size|time)(?=\.log)|\.(old|gz|bz2|xz|zst|zip)(?=\.|$)"
)


def family(name: str) -> tuple[str, ...]:
    """The same for access.log, access.log.2.gz and access-2024-03-09.log."""
    return tuple(re.findall(r"[^\W_]+", ADDED.sub(" ", name.lower())))


def unread_rotations(paths: Iterable[Path], settings: Mapping[str, Any]) -> Iterator[Path]:
    """Those of `paths` that are named like an input file, beside it or in a folder below."""
    ledger = Ledger(Home())
    inputs = {
        (path.parent.resolve(), family(path.name))
        for pattern in ledger.content["patterns"] | patterns_of(settings)
        # Just after a rotation, the file itself may be missing.
        for path in matches(pattern) or [Path(pattern)]
        if not path.is_dir()
    }
    for path in paths:
        named = family(path.name)
        is_rotation = any((folder, named) in inputs for folder in path.parents)
        if is_rotation and not ledger.has_read(InputFile.at(path)):
            yield path
