"""The drawn columns as an Arrow table, or as a file that appears whole or not at all."""

import csv
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from python_calamine import CellError

from python_udfs.dummy.cells import Cell, Column, as_text, is_whole
from python_udfs.dummy.xlsx import write_xlsx
from python_udfs.errors import DietError

if TYPE_CHECKING:
    import pyarrow

BATCH_CHARACTERS = 2**23
# A signed number or a telephone number calls no function, so it is left as it is.
FORMULA = re.compile(r"\s*([=@]|[+-](?![\d\s.,()%/+-]*$))")


def to_arrow(columns: Sequence[Column]) -> pyarrow.Table:
    import pyarrow

    return pyarrow.Table.from_batches(list(batches(columns)))


def batches(columns: Sequence[Column]) -> Iterator[pyarrow.RecordBatch]:
    """The rows in pieces of a bounded size, since Arrow copies a text for each row that has it."""
    import pyarrow

    # A type comes from the whole pool, so that it does not vary by seed.
    typed = [of_one_type(column.values) for column in columns]
    kinds = [pyarrow.infer_type(values) for values in typed]
    schema = pyarrow.schema(
        (column.name, "string" if pyarrow.types.is_null(kind) else kind)
        for column, kind in zip(columns, kinds, strict=True)
    )
    cells = [column.spread(values) for column, values in zip(columns, typed, strict=True)]
    widest = sum(max((len(v) for v in some if isinstance(v, str)), default=0) + 8 for some in typed)
    step = max(1, BATCH_CHARACTERS // widest)
    for start in range(0, len(cells[0]), step):
        yield pyarrow.record_batch(
            [column[start : start + step] for column in cells], schema=schema
        )


def of_one_type(values: Sequence[Cell]) -> list[Cell]:
    cells = [None if isinstance(cell, CellError) or cell == "" else cell for cell in values]
    kinds = {type(cell) for cell in cells if cell is not None}
    if all(cell is None or is_whole(cell) for cell in cells):
        return [None if cell is None else int(cell) for cell in cells]
    if kinds == {date, datetime}:
        return [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
    if len(kinds) == 1 or kinds == {int, float}:
        return cells
    return [None if cell is None else as_text(cell) for cell in cells]


def write_parquet(columns: Sequence[Column], path: Path) -> None:
    import pyarrow.parquet

    pieces = batches(columns)
    first = next(pieces)
    with pyarrow.parquet.ParquetWriter(path, first.schema) as writer:
        for piece in chain([first], pieces):
            writer.write_batch(piece)


def write_csv(columns: Sequence[Column], path: Path) -> None:
    def field(cell: Cell) -> str:
        return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else as_text(cell)

    texts = [column.spread([field(cell) for cell in column.values]) for column in columns]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(field(column.name) for column in columns)
        writer.writerows(zip(*texts, strict=True))


WRITERS = {".xlsx": write_xlsx, ".csv": write_csv, ".parquet": write_parquet}


def check_destination(path: Path, workbook: Path) -> None:
    if path.exists() and workbook.exists() and path.samefile(workbook):
        raise DietError(f"{path} is the input workbook itself. Name another file for the output.")
    if path.suffix.lower() not in WRITERS:
        raise DietError(f"{path}: the output's name must end in one of {', '.join(WRITERS)}.")
    if path.is_dir() or not path.parent.is_dir():
        raise DietError(f"{path}: the output must be a file in a folder that exists.")


def write(columns: Sequence[Column], path: Path) -> None:
    with TemporaryDirectory(dir=path.parent, prefix=".dummy-") as folder:
        staged = Path(folder, path.name)
        WRITERS[path.suffix.lower()](columns, staged)
        staged.replace(path)
