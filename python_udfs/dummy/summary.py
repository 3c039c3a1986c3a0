"""Say what was drawn, without quoting a real value."""

from collections.abc import Iterator
from itertools import islice

from python_calamine import CellError

from python_udfs.dummy.cells import Column, as_text, letters, match_key
from python_udfs.dummy.draw import Dataset
from python_udfs.dummy.layout import Field

PREVIEW_VALUES = 3


def summarize(dataset: Dataset) -> Iterator[str]:
    real = dataset.real
    columns = dict(zip(real.fields, dataset.columns, strict=True))
    yield f"Sheet {real.sheet!r}: {len(real.row_numbers):,} rows, {len(columns)} columns"
    for column in dataset.columns:
        if column.picks is None:
            empty = all(cell is None for cell in column.values)
            yield f"  {column.name!r}: {'empty' if empty else 'kept real'}"
    for position, table in enumerate(dataset.pool_tables):
        role = f"{len(table.row_numbers):,} rows, drawn whole" if position else "independent pools"
        yield f"Sheet {table.sheet!r}: {role if table.fields else 'empty'}"
        for key in table.fields:
            yield f"  {describe_pool(columns[key], real.fields[key])}"
    for sheet, table in zip(dataset.sheets, [real, *dataset.pool_tables], strict=True):
        if sheet.hidden_columns:
            hidden = ", ".join(map(letters, sheet.hidden_columns))
            yield f"Left out: hidden columns of sheet {sheet.name!r} ({hidden})"
        if table.totals_row:
            yield f"Left out: the totals of sheet {sheet.name!r} (row {table.totals_row})"
        if sheet.unsaved_formulas:
            yield (
                f"Read as empty: {sheet.unsaved_formulas:,} formula(s) of sheet {sheet.name!r} "
                "with no saved result. Save the workbook from a spreadsheet program to get them."
            )
    if dataset.skipped_sheets:
        yield f"Left out: hidden sheets and charts ({dataset.skipped_sheets})"


def describe_pool(column: Column, replaced: Field) -> str:
    real = {cell for cell in replaced.cells if not isinstance(cell, CellError)}
    real_texts = {match_key(cell) for cell in real if isinstance(cell, str)}
    pool = set(column.values)
    also_real = {cell for cell in pool if cell in real or match_key(cell) in real_texts}
    drawn = (column.values[pick] for pick in dict.fromkeys(column.picks or ()))
    fake = dict.fromkeys(as_text(cell)[:40] for cell in drawn if cell not in also_real)
    preview = ", ".join(map(repr, islice(fake, PREVIEW_VALUES)))
    return (
        f"{column.name!r}: {len(pool):,} distinct values, {len(also_real):,} also among the real"
        + (f"; such as {preview}" if preview else "")
    )
