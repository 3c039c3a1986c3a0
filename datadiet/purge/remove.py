"""Delete what was planned, and nothing that has taken its place since."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# O_PATH, where there is one, needs no more than the right to pass through a folder.
FOLDER_NOT_LINK = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW


def remove_file(path: Path, planned: os.stat_result) -> bool:
    """False if the file was written to, or logrotate gave its name to another."""
    with suppress(FileNotFoundError), opened(path.parent) as folder:
        if identity(os.stat(path.name, dir_fd=folder, follow_symlinks=False)) == identity(planned):
            os.unlink(path.name, dir_fd=folder)
            return True
    return False


def remove_empty_folders(paths: Iterable[Path]) -> int:
    removed = 0
    for path in sorted(paths, reverse=True):
        with suppress(OSError), opened(path.parent) as folder:
            os.rmdir(path.name, dir_fd=folder)
            removed += 1
    return removed


def identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def opened(folder: Path) -> Iterator[int]:
    """Opens one level at a time, so that no level can have become a symbolic link."""
    descriptor = os.open(folder.anchor, FOLDER_NOT_LINK)
    try:
        for name in folder.parts[1:]:
            parent, descriptor = descriptor, os.open(name, FOLDER_NOT_LINK, dir_fd=descriptor)
            os.close(parent)
        yield descriptor
    finally:
        os.close(descriptor)
