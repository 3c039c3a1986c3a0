"""File operations that are atomic and survive a crash."""

import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from python_udfs.errors import DietError


def names(folder: Path) -> list[str]:
    return sorted(os.listdir(folder)) if folder.is_dir() else []  # noqa: PTH208


def parquet_files(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.parquet"))


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def move_into_place(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def replace_file(target: Path, write: Callable[[Path], object]) -> None:
    """Write a file beside its place and swap it in; a reader keeps the version it opened."""
    draft = target.with_name(f".{target.name}.draft")
    target.parent.mkdir(parents=True, exist_ok=True)
    remove(draft)
    write(draft)
    flush(draft)
    draft.replace(target)


def read_json(path: Path, way_back: str = "Restore it from a backup.") -> dict[str, Any]:
    try:
        return {**json.loads(path.read_bytes())} if path.exists() else {}
    except ValueError, TypeError:
        raise DietError(f"{path} is damaged. {way_back}") from None


def write_json(path: Path, content: dict[str, Any]) -> None:
    replace_file(path, lambda draft: draft.write_text(json.dumps(content)))
