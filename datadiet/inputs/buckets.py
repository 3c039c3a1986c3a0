"""S3, and stores that speak its protocol, with the AWS SDK's usual credentials and endpoint."""

import functools
import itertools
import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from pyarrow import fs

SCHEME = "s3://"
MAGIC = re.compile(r"[*?[]")
FETCH_BYTES = 8 << 20


def is_url(text: str) -> bool:
    return text.startswith(SCHEME)


@functools.cache
def connect(bucket: str) -> fs.FileSystem:
    """The library finds the bucket's region, pages its listings and retries transient errors."""
    return fs.FileSystem.from_uri(SCHEME + bucket)[0]


def filesystem_and_path(url: str) -> tuple[fs.FileSystem, str]:
    """The key is taken as it is written, as the AWS command line takes it: `%20` is no space."""
    path = url.removeprefix(SCHEME).rstrip("/")
    return connect(path.partition("/")[0]), path


def below(pattern: str, url: str) -> tuple[str, ...] | None:
    """An object's way down from the key or folder that a glob matches, if it matches any."""
    wanted, names = pattern.rstrip("/"), url.split("/")
    for depth in range(len(names), 2, -1):
        start = "/".join(names[:depth])
        if start == wanted or (MAGIC.search(wanted) and PurePosixPath(start).full_match(wanted)):
            return tuple(names[depth:])
    return None


def list_objects(pattern: str) -> Iterator[tuple[fs.FileInfo, tuple[str, ...]]]:
    """The objects of a key, folder or glob, each with its way down from what matched."""
    filesystem, path = filesystem_and_path(pattern)
    fixed = "/".join(itertools.takewhile(lambda name: not MAGIC.search(name), path.split("/")))
    if fixed == path and (found := filesystem.get_file_info(path)).is_file:
        yield found, ()
        return
    for found in filesystem.get_file_info(fs.FileSelector(fixed, True, recursive=True)):
        if found.is_file and (way := below(pattern, SCHEME + found.path)) is not None:
            yield found, way


def fetch(url: str, target: Path, retries: int = 3) -> None:
    """The library's own retries miss an error whose answer is longer than the object."""
    filesystem, path = filesystem_and_path(url)
    try:
        with filesystem.open_input_stream(path, None) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy, FETCH_BYTES)
    except OSError as error:
        if not retries or "INTERNAL_FAILURE" not in str(error):
            raise
        time.sleep(1 / retries)
        fetch(url, target, retries - 1)
