"""Read the values that a person sees in a workbook, and nothing that is hidden."""

import io
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from python_udfs.dummy.cells import Cell, is_filled, letters
from python_udfs.errors import DietError

MAX_UNPACKED_BYTES = 4 * 10**9
MAX_CELLS = 60_000_000
MAX_COLUMNS = 16_384
BEYOND_COLUMN_Z = re.compile(rb' r="([A-Z]{2,3})\d+"[^>]*(?<!/)>')
CELL_WITH_CONTENT = re.compile(rb' r="[A-Z]+(\d+)"[^>]*(?<!/)>')


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: dict[int, list[Cell]]  # by row number, without the empty ones; hidden cells are None
    hidden_columns: list[int]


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
            sheets = [
                read_sheet(book, name, archive.read(parts[name]), is_pool=name != names[0])
                for name in names
            ]
            return sheets, len(book.sheet_names) - len(sheets)
    except OSError as error:
        raise DietError(f"it cannot be read ({error.strerror}).") from None
    except BadZipFile, CalamineError, ElementTree.ParseError, KeyError, ValueError, zlib.error:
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


def read_sheet(book: CalamineWorkbook, name: str, xml: bytes, is_pool: bool) -> Sheet:
    check_size(name, xml)
    columns, rows = hidden_parts(xml, with_rows=is_pool)
    del xml
    grid = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
        skip_empty_area=False, preserve_errors=True, empty_as_none=True
    )
    hidden = [column for column in sorted(columns) if grid and column < len(grid[0])]
    for column in hidden:
        for row in grid:
            row[column] = None
    visible = {
        number: row
        for number, row in enumerate(grid, 1)
        if number not in rows and any(map(is_filled, row))
    }
    return Sheet(name, visible, hidden)


def check_size(name: str, xml: bytes) -> None:
    """A sheet is loaded as a full rectangle, which one stray cell can make enormous."""
    if far_columns := set(BEYOND_COLUMN_Z.findall(xml)):
        last_column = max(far_columns, key=lambda column: (len(column), column)).decode()
        last_row = max(int(cell[1]) for cell in CELL_WITH_CONTENT.finditer(xml))
        width = next((n + 1 for n in range(MAX_COLUMNS) if letters(n) == last_column), MAX_CELLS)
        if width * last_row > MAX_CELLS:
            raise DietError(
                f"sheet {name!r} reaches column {last_column} and row {last_row:,}, which is over "
                f"the limit of {MAX_CELLS:,} cells. Look for a stray value far from the table."
            )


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
