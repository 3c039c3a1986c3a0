"""Refuse a sheet that would take far more memory than its file suggests, before it is loaded."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from python_udfs.dummy.cells import column_number
from python_udfs.errors import DietError

MAX_CELLS = 60_000_000
MAX_GAP_CELLS = 2_000_000
MAX_TEXT_BYTES = 10**9
ROW = re.compile(rb'row [^>]*?\br="(\d+)"')
BEYOND_COLUMN_Z = re.compile(rb' r="([A-Z]{2,3})\d')
CELL_WITH_CONTENT = re.compile(rb' r="(([A-Z]+)(\d+))"[^>]*(?<!/)>(?!</)')
SHARED_TEXT = re.compile(rb' t="s"[^>]*>\s*<(?:\w+:)?v>(\d+)')


def check_extent(name: str, xml: bytes) -> None:
    """A sheet is loaded as a full rectangle, which one stray cell can make enormous."""
    widest = max(
        map(column_number, map(bytes.decode, set(BEYOND_COLUMN_Z.findall(xml)))), default=26
    )
    at_most = widest * max(map(int, ROW.findall(xml)), default=0)
    values = (xml.count(b"v>") + xml.count(b"is>")) // 2
    if at_most <= min(max(MAX_GAP_CELLS, 3 * values), MAX_CELLS):
        return

    by_letters: dict[bytes, bytes] = {}
    rows: dict[int, bytes] = {}
    for cell in CELL_WITH_CONTENT.finditer(xml):
        by_letters.setdefault(cell[2], cell[1])
        rows.setdefault(int(cell[3]), cell[1])
    columns = {column_number(letters.decode()): cell for letters, cell in by_letters.items()}
    height, width = max(rows, default=0), max(columns, default=0)
    if stray := beyond_gap(rows, width) or beyond_gap(columns, height):
        raise DietError(
            f"sheet {name!r}: cell {stray} lies far from the table, and the limit is "
            f"{MAX_GAP_CELLS:,} empty cells between them. Clear it, and any cell beyond it."
        )
    if height * width > MAX_CELLS:
        raise DietError(
            f"sheet {name!r} spans {height:,} rows of {width:,} columns, out to the cells "
            f"{rows[height].decode()} and {columns[width].decode()}. The limit is "
            f"{MAX_CELLS:,} cells."
        )


def beyond_gap(lines: Mapping[int, bytes], length: int) -> str | None:
    """The first cell after the widest gap between these rows or columns, if too much is empty."""
    if (max(lines, default=0) - len(lines)) * length <= MAX_GAP_CELLS:
        return None
    gap, after = max((last - first - 1, last) for first, last in pairwise([0, *sorted(lines)]))
    return lines[after].decode() if gap * length > MAX_GAP_CELLS else None


def check_text(name: str, xml: bytes, shared_sizes: Sequence[int]) -> None:
    """A workbook stores a repeated text once, but it is loaded once for each cell."""
    if max(shared_sizes, default=0) * xml.count(b' t="s"') <= MAX_TEXT_BYTES:
        return
    if sum(shared_sizes[int(cell[1])] for cell in SHARED_TEXT.finditer(xml)) > MAX_TEXT_BYTES:
        raise DietError(
            f"sheet {name!r} shows over {MAX_TEXT_BYTES // 10**9} GB of text, the limit."
        )
