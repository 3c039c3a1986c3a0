"""Text files, plain or gzip, as Arrow batches of lines. No Python code runs for a single line."""

import gzip
import hashlib
import json
import os
import re
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from datadiet.inputs.files import InputFile
from python_udfs.errors import DietError

SCHEMA = pa.schema([("line", pa.string()), ("source_id", pa.int32())])
BLOCK_BYTES = 1 << 20
PIECE_BYTES = 64 << 20
LONGEST_LINE = 16 << 20
OTHER_COMPRESSIONS = {
    "bzip2": rb"BZh\d1AY&SY",
    "xz": rb"\xfd7zXZ",
    "zip": rb"PK\x03\x04",
    "zstd": rb"\x28\xb5\x2f\xfd",
}
# NUL is what copytruncate leaves at the start of a file.
PADDING = " \t\r\n\0\ufeff"


@dataclass(frozen=True)
class Piece:
    """Whole lines of one file. A gzip file is a single piece, with no `stop`."""

    file: InputFile
    source_id: int
    start: int
    stop: int | None
    known_tails: Sequence[Mapping[str, Any]]


def is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(10)
    for name, magic in OTHER_COMPRESSIONS.items():
        if re.match(magic, start):
            raise DietError(
                f"{path} is compressed with {name}. Only plain and gzip files are read."
            )
    return start.startswith(b"\x1f\x8b")


def is_json(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except ValueError, RecursionError:
        return False


def unterminated_tail(file: InputFile) -> bytes:
    with file.path.open("rb") as stream:
        start = stream.seek(max(0, file.size - 1))
        if stream.read(1) in (b"\n", b"\r"):
            return b""
        start = stream.seek(max(0, file.size - LONGEST_LINE))
        return stream.read(file.size - start).rpartition(b"\n")[2]


def ranges(path: Path, stop: int) -> Iterator[tuple[int, int]]:
    start = 0
    with path.open("rb") as stream:
        while start < stop:
            end = stream.seek(start + PIECE_BYTES)
            while end < stop and (rest := stream.readline(BLOCK_BYTES)):
                end += len(rest)
                if rest.endswith(b"\n"):
                    break
            yield start, min(end, stop)
            start = end


def stream_past_cache(descriptor: int, offset: int) -> None:
    """A large log is read once, and keeping its earlier pieces in memory only costs time."""
    if offset and sys.platform == "linux":
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_SEQUENTIAL)
        behind = min(offset, 2 * PIECE_BYTES)
        os.posix_fadvise(descriptor, offset - behind, behind, os.POSIX_FADV_DONTNEED)


def blocks(piece: Piece) -> Iterator[tuple[int, bytes]]:
    """Blocks of whole lines, each with its offset in the file."""
    path, offset = piece.file.path, piece.start
    rotated = DietError(f"{path} was rotated while being read. Nothing is lost: run again.")
    with path.open("rb") as raw:
        if os.fstat(raw.fileno()).st_ino != piece.file.inode:
            raise rotated
        raw.seek(offset)
        stream_past_cache(raw.fileno(), offset)
        stream = gzip.GzipFile(fileobj=raw) if piece.stop is None else raw
        stop = piece.stop or 2**63
        while block := stream.read(min(BLOCK_BYTES, stop - offset)):
            if not block.endswith((b"\n", b"\0")):
                rest = stream.readline(min(LONGEST_LINE, stop - offset - len(block)))
                if len(rest) == LONGEST_LINE:
                    raise DietError(
                        f"{path} has a line of over {LONGEST_LINE >> 20} MB: no LF ends it."
                    )
                block += rest
            yield offset, block
            offset += len(block)
    if piece.stop and offset < piece.stop:
        raise rotated


def as_first_read(block: bytes, offset: int, tails: Sequence[Mapping[str, Any]]) -> bytes:
    """Blank out what was added to a line after it was counted, so it is known as the same."""
    for tail in tails:
        start = tail["offset"] - offset
        end = start + tail["length"]
        is_inside = start >= 0 and end < len(block)
        if is_inside and hashlib.sha256(block[start:end]).hexdigest() == tail["digest"]:
            added = len(block[end:].partition(b"\n")[0])
            block = block[:end] + b" " * added + block[end + added :]
    return block


def split(block: bytes) -> pa.Array:
    """The lines of a block that are not blank. CR alone ends a line too."""
    block = block.replace(b"\r", b"\n") if b"\r" in block else block
    text = block if block.isascii() else block.decode(errors="replace").encode()
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1
    offsets = np.concatenate([[0], ends, [len(text)]], dtype=np.int32)
    found = pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text))
    trimmed = pc.utf8_trim(found[:-1] if text.endswith(b"\n") else found, PADDING)
    lengths = pc.binary_length(trimmed)
    return trimmed if pc.min(lengths).as_py() else trimmed.filter(pc.greater(lengths, 0))


@contextmanager
def gzip_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except EOFError, gzip.BadGzipFile, zlib.error:
        raise DietError(f"{path} is a damaged or unfinished gzip file.") from None


def read(piece: Piece) -> Iterator[pa.RecordBatch]:
    with gzip_errors(piece.file.path):
        for offset, block in blocks(piece):
            found = split(as_first_read(block, offset, piece.known_tails))
            yield pa.record_batch([found, np.full(len(found), piece.source_id, np.int32)], SCHEMA)
