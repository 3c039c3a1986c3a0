"""S3, and stores that speak its protocol, with the AWS SDK's usual credentials and endpoint."""

import functools

from pyarrow import fs

SCHEME = "s3://"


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
