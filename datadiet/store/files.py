"""Every change to the home goes through here, so that each is atomic and survives a crash."""

import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any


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


def move_into_place(staged: Path, target: Path) -> None:
    """Make a staged folder of Parquet files appear whole, under names that repeat run to run."""
    data = parquet_files(staged)
    for other in set(staged.iterdir()) - set(data):
        remove(other)
    for index, file in enumerate(data):
        flush(file.rename(staged / f"part-{index}.parquet"))
    target.parent.mkdir(parents=True, exist_ok=True)
    staged.rename(target)
    flush(target.parent)


def replace_file(target: Path, write: Callable[[Path], object]) -> None:
    """Write a file beside its place and swap it in; a reader keeps the version it opened."""
    draft = target.with_name(f".{target.name}.draft")
    target.parent.mkdir(parents=True, exist_ok=True)
    remove(draft)
    write(draft)
    flush(draft)
    draft.replace(target)


def read_json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}


def write_json(path: Path, content: dict[str, Any]) -> None:
    replace_file(path, lambda draft: draft.write_text(json.dumps(content)))
