"""The hosts and paths that a sitemap lists, or those of the sitemaps in an index."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import pyarrow as pa

from python_udfs.errors import DietError

MOST_BYTES = 50 * 2**20  # The limit of the sitemap protocol, for one file unpacked.
SCHEMA = pa.schema([("host", pa.string()), ("path", pa.string())])


def content(file: Path) -> bytes:
    with file.open("rb") as stream:
        is_packed = stream.peek(2).startswith(b"\x1f\x8b")
        found = (gzip.GzipFile(fileobj=stream) if is_packed else stream).read(MOST_BYTES + 1)
    if len(found) > MOST_BYTES:
        raise DietError(f"The sitemap {file} is over 50 MB. Split it, and name their index.")
    return found.removeprefix(b"\xef\xbb\xbf").lstrip()


def beside(index: Path, url: str) -> Path:
    """The file of a sitemap's URL: the longest end of its path that is in the index's folder."""
    parts = [part for part in PurePosixPath(unquote(urlsplit(url).path)).parts if part != "/"]
    ends = (parts[start:] for start in range(len(parts)) if ".." not in parts[start:])
    for file in (index.parent.joinpath(*end) for end in ends):
        if file.is_file():
            return file
    raise DietError(f"The sitemap index {index} lists {url}, which is not a file in its folder.")


def urls(file: Path, seen: set[Path]) -> Iterator[str]:
    if file.resolve() in seen:
        return
    seen.add(file.resolve())
    text = content(file)
    if text.startswith((b"http://", b"https://")):
        yield from filter(None, map(str.strip, text.decode().splitlines()))
        return
    root = ElementTree.fromstring(text)
    kind = root.tag.rpartition("}")[2]
    if kind not in ("urlset", "sitemapindex"):
        raise DietError(f"{file} is not a sitemap: it starts with <{kind}>, not <urlset>.")
    for url in filter(None, ((loc.text or "").strip() for loc in root.iterfind("*/{*}loc"))):
        yield from read_urls(beside(file, url), seen) if kind == "sitemapindex" else [url]


def read_urls(file: Path, seen: set[Path]) -> list[str]:
    try:
        return list(urls(file, seen))
    except (OSError, EOFError, zlib.error, ValueError, ElementTree.ParseError) as error:
        raise DietError(f"The sitemap {file} cannot be read: {error}.") from None


def read_sitemap(path: str | None) -> pa.Table:
    listed = read_urls(Path(path).expanduser(), set()) if path else []
    try:
        pages = {(url.hostname, unquote(url.path) or "/") for url in map(urlsplit, listed)}
    except ValueError as error:
        raise DietError(f"The sitemap {path} has a URL that cannot be read: {error}.") from None
    return pa.Table.from_pylist([{"host": host, "path": path} for host, path in pages], SCHEMA)
