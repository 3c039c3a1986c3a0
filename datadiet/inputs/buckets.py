"""S3, and stores that speak its protocol, with the AWS SDK's usual credentials and endpoint."""

import functools
import itertools
import re
import shutil
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from pyarrow import fs

SCHEME = "s3://"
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


def list_objects(pattern: str) -> Iterator[tuple[fs.FileInfo, tuple[str, ...]]]:
    """The objects of a key, folder or glob, each with its way down from what matched."""
    filesystem, path = filesystem_and_path(pattern)
    parts = path.split("/")
    fixed = "/".join(itertools.takewhile(lambda part: not re.search(r"[*?[]", part), parts))
    if fixed == path and (found := filesystem.get_file_info(path)).is_file:
        yield found, ()
        return
    depth = len(parts)
    for found in filesystem.get_file_info(fs.FileSelector(fixed, True, recursive=True)):
        names = found.path.split("/")
        heads = range(len(names), 0, -1) if "**" in parts else [depth]
        for head in heads if found.is_file else ():
            if fixed == path or PurePosixPath(*names[:head]).full_match(path):
                yield found, tuple(names[head:])
                break


def fetch(url: str, target: Path) -> None:
    filesystem, path = filesystem_and_path(url)
    with filesystem.open_input_stream(path, compression=None) as source, target.open("wb") as copy:
        shutil.copyfileobj(source, copy, FETCH_BYTES)
