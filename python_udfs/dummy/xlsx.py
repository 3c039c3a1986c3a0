"""Write a workbook of one sheet that can hold nothing but values.

General libraries build every cell anew. Here a pool's cells are rendered once and then only
joined, which is several times faster.
"""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from html import escape
from io import TextIOWrapper
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from python_calamine import CellError

from python_udfs.dummy.cells import Cell, Column, as_text, letters

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
RELATION = f"{SCHEMAS}/officeDocument/2006/relationships"
CONTENT = "application/vnd.openxmlformats"
DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}
STYLES = {kind: style for style, kind in enumerate(FORMATS, 1)}
DAY_ZERO = datetime(1899, 12, 30)
NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def relationships(**targets: str) -> str:
    links = "".join(
        f'<Relationship Id="{kind}" Type="{RELATION}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{links}</Relationships>'


FIXED_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
    f'<Default Extension="rels" ContentType="{CONTENT}-package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    + "".join(
        f'<Override PartName="/xl/{part}.xml" '
        f'ContentType="{CONTENT}-officedocument.spreadsheetml.{kind}+xml"/>'
        for part, kind in [
            ("workbook", "sheet.main"),
            ("worksheets/sheet1", "worksheet"),
            ("styles", "styles"),
        ]
    )
    + "</Types>",
    "_rels/.rels": relationships(officeDocument="xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": relationships(
        worksheet="worksheets/sheet1.xml", styles="styles.xml"
    ),
    "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{RELATION}"><sheets>'
    '<sheet name="Dummy data" sheetId="1" r:id="worksheet"/></sheets></workbook>',
    "xl/styles.xml": f"<styleSheet {MAIN}><numFmts>"
    + "".join(
        f'<numFmt numFmtId="{163 + STYLES[kind]}" formatCode="{code}"/>'
        for kind, code in FORMATS.items()
    )
    + '</numFmts><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills><borders><border/></borders>'
    '<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf numFmtId="0" xfId="0"/>'
    + "".join(f'<xf numFmtId="{163 + n}" xfId="0" applyNumberFormat="1"/>' for n in STYLES.values())
    + '</cellXfs><cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>",
}


def write_xlsx(columns: Sequence[Column], path: Path) -> None:
    cells = [
        [render(column.name), *column.spread([render(cell) for cell in column.values])]
        for column in columns
    ]
    slots = "".join(f'<c r="{letters(n)}{{0}}"{{{n + 1}}}' for n in range(len(columns)))
    row = f'<row r="{{0}}">{slots}</row>'
    # Zip64 only when it is needed, since not every spreadsheet program reads it.
    size = sum(sum(map(len, column)) + 20 * len(column) for column in cells)
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=2) as archive:
        for name, xml in FIXED_PARTS.items():
            with archive.open(name, "w") as part:
                part.write((DECLARATION + xml).encode())
        part = archive.open("xl/worksheets/sheet1.xml", "w", force_zip64=size > 2**29)
        with TextIOWrapper(part, encoding="utf-8", newline="") as sheet:
            sheet.write(
                f"{DECLARATION}<worksheet {MAIN}>"
                f'<dimension ref="A1:{letters(len(cells) - 1)}{len(cells[0])}"/>'
                f'<cols><col min="1" max="{len(cells)}" width="20" customWidth="1"/></cols>'
                "<sheetData>"
            )
            sheet.writelines(
                map(row.format, map(str, range(1, len(cells[0]) + 1)), *cells, strict=True)
            )
            sheet.write("</sheetData></worksheet>")


def render(cell: Cell) -> str:
    """A cell's element, from after its address."""
    if cell is None:
        return "/>"
    if isinstance(cell, str):
        text = NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(cell, quote=False))
        space = "" if cell == cell.strip() else ' xml:space="preserve"'
        return f' t="inlineStr"><is><t{space}>{text}</t></is></c>'
    if isinstance(cell, bool):
        return f' t="b"><v>{cell:d}</v></c>'
    if isinstance(cell, CellError):
        return f' t="e"><v>{escape(cell.value)}</v></c>'
    if style := STYLES.get(type(cell)):
        return f' s="{style}"><v>{as_text(serial(cell))}</v></c>'
    return f"><v>{as_text(cell)}</v></c>"


def serial(cell: date | time | timedelta) -> float:
    """Days, as spreadsheets count them."""
    if isinstance(cell, timedelta):
        return cell / timedelta(days=1)
    if isinstance(cell, time):
        return serial(datetime.combine(DAY_ZERO, cell) - DAY_ZERO)
    moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
    days = serial(moment - DAY_ZERO)
    return days - 1 if 1 <= days < 61 else days  # They count a 29 February 1900.
