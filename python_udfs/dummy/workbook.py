"""Read the values that a person sees in a workbook, and nothing that is hidden."""

import io
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from python_udfs.dummy.cells import Cell, is_filled, letters
from python_udfs.dummy.size import check_extent, check_text
from python_udfs.errors import DietError

MAX_UNPACKED_BYTES = 4 * 10**9
MAX_COLUMNS = 16_384
MAX_MERGED_ROWS_BELOW = 10_000
SHARED_TEXTS = "xl/sharedStrings.xml"
UNSAVED_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
EMPTY_TEXT_RESULT = re.compile(rb' t="str"[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)</c>')

type Range = tuple[tuple[int, int], tuple[int, int]]  # Rows and columns, from 0.


@dataclass(frozen=True)
class Merged:
    """A cell that is merged over several rows. Its value is in the grid only at the top."""

    top: int
    column: int
    value: Cell
    rows: list[int]  # the visible ones


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: dict[int, list[Cell]]  # by row number, without the empty ones; hidden cells are None
    hidden_columns: list[int]
    merged: list[Merged]
    unsaved_formulas: int


def read_sheets(path: Path) -> tuple[list[Sheet], int]:
    """The visible worksheets in the order of their tabs, and how many others there are."""
    try:
        with ZipFile(path) as archive, path.open("rb") as file:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise DietError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB, the limit.")
            parts = sheet_parts(archive)
            book = CalamineWorkbook.from_filelike(file)
            names = [
                sheet.name
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
                and sheet.typ == SheetTypeEnum.WorkSheet
            ]
            sizes = shared_text_sizes(archive)
            sheets = [
                read_sheet(book, name, archive.read(parts[name]), sizes, is_pool=name != names[0])
                for name in names
            ]
            return sheets, len(book.sheet_names) - len(sheets)
    except OSError as error:
        raise DietError(f"it cannot be read ({error.strerror}).") from None
    except BadZipFile, CalamineError, ElementTree.ParseError, LookupError, ValueError, zlib.error:
        # The libraries' messages can quote a cell.
        raise DietError(
            "it is not an .xlsx workbook, or it is damaged or protected by a password. "
            "Save it again as an Excel workbook (.xlsx)."
        ) from None


def sheet_parts(archive: ZipFile) -> dict[str, str]:
    """Where in the archive each sheet is stored."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    return {
        sheet.attrib["name"]: "xl/" + targets[link].removeprefix("/").removeprefix("xl/")
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id")
    }


def shared_text_sizes(archive: ZipFile) -> list[int]:
    if SHARED_TEXTS not in archive.namelist():
        return []
    xml = archive.read(SHARED_TEXTS)
    starts = [found.start() for found in re.finditer(rb"<(?:\w+:)?si\b", xml)]
    return [end - start for start, end in pairwise([*starts, len(xml)])]


def read_sheet(
    book: CalamineWorkbook, name: str, xml: bytes, text_sizes: list[int], is_pool: bool
) -> Sheet:
    check_extent(name, xml)
    check_text(name, xml, text_sizes)
    columns, rows = hidden_parts(xml, with_rows=is_pool)
    has_merges = b"mergeCell " in xml
    if unsaved := len(UNSAVED_FORMULA.findall(xml)):
        unsaved -= len(EMPTY_TEXT_RESULT.findall(xml))
    del xml
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    grid = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    hidden = [column for column in sorted(columns) if grid and column < len(grid[0])]
    for column in hidden:
        for row in grid:
            row[column] = None
    merged = list(unmerge(name, grid, sheet.merged_cell_ranges if has_merges else [], rows))
    visible = {
        number: row
        for number, row in enumerate(grid, 1)
        if number not in rows and any(map(is_filled, row))
    }
    return Sheet(name, visible, hidden, merged, unsaved)


def unmerge(
    name: str, grid: list[list[Cell]], ranges: Iterable[Range], hidden_rows: set[int]
) -> Iterator[Merged]:
    """Also clears the cells that a merged one covers, which can hold values that nobody sees."""
    for (top, left), (bottom, right) in ranges:
        value = grid[top][left] if top < len(grid) and left < len(grid[top]) else None
        for row in grid[top : bottom + 1]:
            row[left : right + 1] = [None] * len(row[left : right + 1])
        if value is None:
            continue
        if bottom - len(grid) > MAX_MERGED_ROWS_BELOW:
            raise DietError(
                f"sheet {name!r}: cell {letters(left)}{top + 1} is merged down to row "
                f"{bottom + 1:,}, far below the table. Unmerge it."
            )
        grid[top][left] = value
        if bottom > top:
            rows = [number for number in range(top + 1, bottom + 2) if number not in hidden_rows]
            yield Merged(top + 1, left, value, rows)


def hidden_parts(xml: bytes, with_rows: bool) -> tuple[set[int], set[int]]:
    """Hidden columns (from 0) and rows (from 1), which calamine does not report."""
    columns: set[int] = set()
    rows: set[int] = set()
    number = 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        tag = element.tag.rpartition("}")[2]
        hidden = element.get("hidden") in ("1", "true")
        if tag == "col" and (hidden or float(element.get("width", 1)) == 0):
            last = min(int(element.attrib["max"]), MAX_COLUMNS)
            columns.update(range(int(element.attrib["min"]) - 1, last))
        elif tag == "row":
            if not with_rows:
                break
            number = int(element.get("r", number + 1))
            if hidden:
                rows.add(number)
            element.clear()
    return columns, rows
