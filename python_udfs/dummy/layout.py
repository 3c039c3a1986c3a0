"""Find the table on each sheet: below any title, and above any row of totals."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from python_udfs.dummy.cells import Cell, as_text, is_filled, letters, match_key
from python_udfs.dummy.workbook import Sheet
from python_udfs.errors import DietError

MAX_TITLE_ROWS = 50
TOTAL = re.compile(r"(grand )?(totals?|sum):?")


@dataclass(frozen=True)
class Field:
    name: str
    letter: str
    cells: Sequence[Cell]


@dataclass(frozen=True)
class Table:
    sheet: str
    fields: dict[str, Field]  # by the header's match key
    row_numbers: list[int]
    totals_row: int | None = None


def find_tables(data: Sheet, pools: Sequence[Sheet]) -> tuple[Table, list[Table]]:
    """The header of sheet 1 and those of the pools are known by naming the same columns.

    That is decided before any header is quoted, since a wrong guess would quote a real row.
    """
    if not data.rows:
        raise DietError(f"sheet {data.name!r} is empty, but the first sheet must hold the data.")
    if not any(pool.rows for pool in pools):
        raise DietError(f"no visible sheet after {data.name!r} holds a pool of dummy values.")
    pooled = {key for pool in pools for keys in possible_headers(pool).values() for key in keys}
    candidates = possible_headers(data)
    header = max(candidates, key=lambda number: len(candidates[number] & pooled))
    tables = [pool_table(pool, data.name, candidates[header]) for pool in pools]
    return table_below(data, header), tables


def possible_headers(sheet: Sheet) -> dict[int, set[str]]:
    """The rows that could start a table: wider than the row above, and as wide as any title."""
    top = {
        number: [match_key(cell) for cell in row if is_filled(cell)]
        for number, row in islice(sheet.rows.items(), MAX_TITLE_ROWS + 1)
    }
    one_column = all(len(keys) == 1 for keys in top.values())
    found, widest = {}, 0
    for number, keys in top.items():
        widest = max(widest, len(keys))
        if one_column or len(top.get(number - 1, ())) < len(keys) == widest:
            found[number] = set(keys)
    return found


def pool_table(sheet: Sheet, data_name: str, known: set[str]) -> Table:
    if not sheet.rows:
        return Table(sheet.name, {}, [])
    candidates = possible_headers(sheet)
    header = max(candidates, key=lambda n: (len(candidates[n] & known), len(candidates[n])))
    surely_header = header == min(sheet.rows) or candidates[header] & known
    for column, cell in enumerate(sheet.rows[header]):
        if is_filled(cell) and match_key(cell) not in known:
            name = repr(as_text(cell)) if surely_header else f"in row {header}"
            raise DietError(
                f"sheet {sheet.name!r}, column {letters(column)}: the header {name} is not "
                f"among the visible headers of the first sheet, {data_name!r}. Correct it or, "
                "if one of these sheets holds only notes, hide that sheet."
            )
    return table_below(sheet, header)


def table_below(sheet: Sheet, header: int) -> Table:
    numbers = [number for number in sheet.rows if number > header]
    rows = [sheet.rows[number] for number in numbers]
    if starts_with_units(rows):
        raise DietError(
            f"sheet {sheet.name!r}: row {numbers[0]} has only text, above columns of numbers, so "
            "it looks like a row of units. Delete it or, if it is data, move it further down."
        )
    totals_row = numbers[-1] if ends_in_totals(rows) else None
    body = with_merged_cells(sheet, header, dict(zip(numbers, rows, strict=True)))
    numbers = sorted(body.keys() - {totals_row})
    rows = [body[number] for number in numbers]
    fields: dict[str, Field] = {}
    for column, title in enumerate(sheet.rows[header]):
        field = Field(as_text(title).strip(), letters(column), [row[column] for row in rows])
        place = f"sheet {sheet.name!r}, column {field.letter}"
        if twin := fields.get(match_key(title)):
            raise DietError(f"{place}: the header {field.name!r} is also in column {twin.letter}.")
        if field.name:
            fields[match_key(title)] = field
        elif any(map(is_filled, field.cells)):
            raise DietError(f"{place} has values, but no header in row {header}.")
    return Table(sheet.name, fields, numbers, totals_row)


def with_merged_cells(
    sheet: Sheet, header: int, body: dict[int, list[Cell]]
) -> dict[int, list[Cell]]:
    """A value fills its rows. It stays in one column, or it could pass into one that is kept."""
    for cell in sheet.merged:
        for number in cell.rows if cell.top > header else []:
            body.setdefault(number, [None] * len(sheet.rows[header]))[cell.column] = cell.value
    return body


def starts_with_units(rows: list[list[Cell]]) -> bool:
    """Whether the first row has gaps, and otherwise only text above columns of numbers."""
    if len(rows) < 3 or sum(map(is_filled, rows[0])) >= sum(map(is_filled, rows[1])):
        return False
    return all(
        isinstance(cell, str) and all(isinstance(row[column], int | float) for row in rows[1:20])
        for column, cell in enumerate(rows[0])
        if is_filled(cell)
    )


def ends_in_totals(rows: list[list[Cell]]) -> bool:
    """Whether the last row says so and does add up a column: a firm may be called Total."""
    if len(rows) < 3:
        return False
    labels = [match_key(cell) for cell in rows[-1] if isinstance(cell, str) and cell.strip()]
    if len(labels) != 1 or not TOTAL.fullmatch(labels[0]):
        return False
    return any(
        math.isclose(
            total,
            sum(row[column] for row in rows[:-1] if isinstance(row[column], int | float)),
            abs_tol=0.005,
        )
        for column, total in enumerate(rows[-1])
        if isinstance(total, int | float) and total
    )
