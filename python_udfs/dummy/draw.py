"""Check the pools, and fill sheet 1 from them."""

import json
import random
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CellError

from python_udfs.dummy.cells import Cell, Column, is_filled, match_key
from python_udfs.dummy.copies import FEWEST_ROWS, copied_columns
from python_udfs.dummy.layout import Field, Table, find_tables
from python_udfs.dummy.workbook import Sheet, read_sheets
from python_udfs.errors import DietError

Pool = dict[str, Sequence[Cell]]  # columns that are drawn together, by match key


@dataclass(frozen=True)
class Dataset:
    columns: list[Column]
    real: Table
    pool_tables: list[Table]
    sheets: list[Sheet]
    skipped_sheets: int


class WouldStayReal(DietError):
    """Real values would come through, without the user's word that they may."""

    def __init__(self, cause: str, keep: list[str], command: str) -> None:
        super().__init__(f"{cause} If they are not sensitive, run:\n  {command}")
        self.cause, self.keep = cause, keep


def draw(workbook: Path, keep: Sequence[str], seed: int | None) -> Dataset:
    if seed is not None and type(seed) is not int:
        raise DietError("dummy_seed must be a whole number.")
    keep = [keep] if isinstance(keep, str | int) else keep
    try:
        sheets, skipped = read_sheets(workbook)
        if not sheets:
            raise DietError("it has no visible sheet.")
        real, tables = find_tables(sheets[0], sheets[1:])
        pools = read_pools(tables)
        copied = [key for pool in pools for key in copied_columns(pool, real)]
        kept = check_kept(real, tables, keep, copied)
    except DietError as error:
        raise DietError(f"{workbook}: {error}") from None

    generator = random.Random(seed)
    columns = {key: Column(field.name, field.cells) for key, field in kept.items()}
    for pool in pools:
        size = len(next(iter(pool.values())))
        picks = generator.choices(range(size), k=len(real.row_numbers))
        columns |= {key: Column(real.fields[key].name, pool[key], picks) for key in pool}

    rest = {key: field for key, field in real.fields.items() if key not in columns}
    exposed = [field.name for field in rest.values() if any(map(is_filled, field.cells))]
    pasted = [real.fields[key].name for key in copied if key not in kept]
    if exposed or pasted:
        names = [field.name for field in kept.values()] + exposed + pasted
        settings = {"dummy_workbook": str(workbook), "dummy_keep": names, "dummy_seed": seed}
        raise WouldStayReal(
            f"{workbook}: {' '.join(causes(real.sheet, exposed, pasted))}",
            names,
            shlex.join(["dbt", "run", "--vars", json.dumps(settings, ensure_ascii=False)]),
        )
    columns |= {key: Column(field.name, [None] * len(field.cells)) for key, field in rest.items()}
    return Dataset([columns[key] for key in real.fields], real, tables, sheets, skipped)


def causes(sheet: str, exposed: list[str], pasted: list[str]) -> Iterator[str]:
    if exposed:
        yield (
            f"Sheet {sheet!r} has columns with values and no pool, which would stay real: "
            f"{', '.join(map(repr, exposed))}. Give each a pool."
        )
    if pasted:
        yield (
            f"The pools of {', '.join(map(repr, pasted))} look copied from sheet {sheet!r}: most "
            f"of their rows are real, and stand for fewer than {FEWEST_ROWS} rows there. Make up "
            "other values."
        )


def read_pools(tables: Sequence[Table]) -> list[Pool]:
    homes: dict[str, str] = {}
    for table in tables:
        for key, field in table.fields.items():
            place = f"sheet {table.sheet!r}, column {field.name!r}"
            if homes.setdefault(key, table.sheet) != table.sheet:
                raise DietError(f"{place} already has a pool on sheet {homes[key]!r}.")
            if not any(map(is_filled, field.cells)):
                raise DietError(
                    f"{place}: the pool is empty. If it holds formulas, save the workbook from a "
                    "spreadsheet program, which stores their results."
                )
            for number, cell in zip(table.row_numbers, field.cells, strict=True):
                if isinstance(cell, CellError):
                    raise DietError(f"{place}: cell {field.letter}{number} is {cell.value}.")
    return [*independent_pools(tables[0]), *(dependent_pool(t) for t in tables[1:] if t.fields)]


def independent_pools(table: Table) -> Iterator[Pool]:
    for key, field in table.fields.items():
        # The type is part of the identity, or TRUE would be a duplicate of 1.
        distinct = {(type(cell), cell): cell for cell in field.cells if is_filled(cell)}
        yield {key: list(distinct.values())}


def dependent_pool(table: Table) -> Pool:
    for field in table.fields.values():
        for number, cell in zip(table.row_numbers, field.cells, strict=True):
            if not is_filled(cell):
                raise DietError(
                    f"sheet {table.sheet!r}, column {field.name!r} has no value in row {number}. "
                    "The columns of a dependent sheet must be of equal length, without gaps."
                )
    return {key: field.cells for key, field in table.fields.items()}


def check_kept(
    real: Table, tables: Sequence[Table], keep: Sequence[str], copied: Sequence[str]
) -> dict[str, Field]:
    """To keep a column whose pool is a copy allows that pool, from which it is still drawn."""
    if not real.row_numbers:
        raise DietError(f"sheet {real.sheet!r} has no rows below its header.")
    for name in keep:
        if match_key(name) not in real.fields:
            raise DietError(f"sheet {real.sheet!r} has no visible column {name!r} to keep.")
        for table in tables:
            if match_key(name) in table.fields and match_key(name) not in copied:
                raise DietError(
                    f"column {name!r} is to be kept, but has a pool on sheet {table.sheet!r}."
                )
    return {key: real.fields[key] for key in map(match_key, keep)}
