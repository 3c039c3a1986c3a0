"""Text files, plain or compressed, as Arrow batches of lines. No Python runs for a single line."""

import bz2
import gzip
import hashlib
import json
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from compression import zstd
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from datadiet.inputs.files import InputFile, Unfinished, Unreadable

SCHEMA = pa.schema([("line", pa.string()), ("source_id", pa.int32())])
BLOCK_BYTES = 1 << 20
PIECE_BYTES = 64 << 20
LONGEST_LINE = 16 << 20
HEAD_BYTES = 1 << 16
COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": zstd.open,
}
NOT_TEXT = {
    rb"PK\x03\x04": "is a zip archive. Unpack it: plain, gzip, zstd, xz and bzip2 files are read.",
    rb"\xff\xfe|\xfe\xff": "is in UTF-16. Save it in UTF-8.",
}
DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError)
# NUL is what copytruncate leaves at the start of a file.
PADDING = " \t\r\n\0\ufeff"


@dataclass(frozen=True)
class Piece:
    """Whole lines of one file. A compressed file is a single piece, with no `stop`."""

    file: InputFile
    source_id: int
    start: int
    stop: int | None
    known_tails: Sequence[Mapping[str, Any]]


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(10)


def decompressor(path: Path) -> Callable[..., Any] | None:
    start = first_bytes(path)
    return next((opener for magic, opener in COMPRESSIONS.items() if re.match(magic, start)), None)


def open_bytes(path: Path) -> Any:
    """A stream of the file's content. If it is damaged, reading raises one of `DAMAGE`."""
    return (decompressor(path) or open)(path, "rb")


def is_compressed(file: InputFile) -> bool:
    check_text(file, first_bytes(file.path))
    return bool(decompressor(file.path))


def check_text(file: InputFile, start: bytes) -> None:
    for magic, problem in NOT_TEXT.items():
        if re.match(magic, start):
            raise Unreadable(file, problem)


@contextmanager
def damage_errors(file: InputFile) -> Iterator[None]:
    """The libraries raise an `OSError` for bad data too, but give it no number."""
    with file.naming_errors():
        try:
            yield
        except DAMAGE as error:
            if getattr(error, "errno", None):
                raise
            raise Unfinished(file, "is a damaged or unfinished compressed file.") from None


def head(file: InputFile) -> bytes:
    """The first lines of a file, after any NUL bytes that `copytruncate` has left."""
    with damage_errors(file), open_bytes(file.path) as stream:
        while (block := stream.read(HEAD_BYTES)) and not block.strip(b"\0"):
            pass
        check_text(file, block)
        return bytes(block + stream.readline(HEAD_BYTES))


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
        tail = stream.read(file.size - start).rpartition(b"\n")[2]
        return tail if len(tail) < LONGEST_LINE else b""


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


def blocks(piece: Piece, size: int = 0) -> Iterator[tuple[int, bytes]]:
    """Blocks of whole lines, each with its offset in the file."""
    file, offset = piece.file, piece.start
    rotated = Unfinished(file, "was rotated while being read.")
    with damage_errors(file), file.path.open("rb") as raw:
        if os.fstat(raw.fileno()).st_ino != file.inode:
            raise rotated
        raw.seek(offset)
        stream_past_cache(raw.fileno(), offset)
        opener = decompressor(file.path) if piece.stop is None else None
        stream, stop = opener(raw) if opener else raw, piece.stop or 2**63
        while block := stream.read(min(size or BLOCK_BYTES, stop - offset)):
            length = len(block)
            if not block.endswith((b"\n", b"\0")):
                block, length = finish_line(file, block, stream, stop - offset)
            yield offset, block
            offset += length
    if piece.stop and offset < piece.stop:
        raise rotated


def finish_line(file: InputFile, block: bytes, stream: Any, most: int) -> tuple[bytes, int]:
    """The block with the rest of its last line, and how many bytes of the file it stands for.

    A line that is too long becomes a short one that no reader can read.
    """
    start = block.rfind(b"\n") + 1
    block += stream.readline(min(start + LONGEST_LINE, most) - len(block))
    length = len(block)
    if length - start < LONGEST_LINE or block.endswith(b"\n"):
        return block, length
    if block.count(b"\r", start) > 1:
        raise Unreadable(file, f"has over {LONGEST_LINE >> 20} MB of lines that end in CR alone.")
    while rest := stream.readline(min(BLOCK_BYTES, most - length)):
        length += len(rest)
        if rest.endswith(b"\n"):
            break
    digest = hashlib.sha256(block[start:]).hexdigest().encode()
    return block[:start] + b"?%b\n" % digest, length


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


def all_lines(block: bytes) -> pa.Array:
    """The lines of a block, trimmed. CR alone ends a line too."""
    block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
    text = block if block.isascii() else block.decode(errors="replace").encode()
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1
    offsets = np.concatenate([[0], ends, [len(text)]], dtype=np.int32)
    found = pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text))
    return pc.utf8_trim(found[:-1] if text.endswith(b"\n") else found, PADDING)


def not_blank(found: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """With their positions."""
    positions = np.flatnonzero(pc.binary_length(found))
    return found if len(positions) == len(found) else found.take(positions), positions


def split(block: bytes) -> pa.Array:
    return not_blank(all_lines(block))[0]


def numbered(piece: Piece, size: int = 0) -> Iterator[tuple[int, pa.Array, np.ndarray]]:
    """For each block: where it ends in the file, its lines, and their numbers in the piece."""
    first = 1
    for offset, block in blocks(piece, size):
        found = all_lines(as_first_read(block, offset, piece.known_tails))
        texts, positions = not_blank(found)
        yield offset + len(block), texts, first + positions
        first += len(found) - block.endswith(b"\0")


def count_before(file: InputFile, offset: int) -> int:
    """The lines in front of a piece."""
    before = blocks(Piece(file, 0, 0, offset, [])) if offset else ()
    return sum(block.count(b"\n") for _, block in before)


def read(piece: Piece) -> Iterator[pa.RecordBatch]:
    for _, found, _ in numbered(piece):
        yield pa.record_batch([found, np.full(len(found), piece.source_id, np.int32)], SCHEMA)
