"""What a cell holds, and how cells are compared and named."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from python_calamine import CellError

Cell = Any  # None, text, number, boolean, date, datetime, time, timedelta or CellError


@dataclass(frozen=True)
class Column:
    """A column of the output: `values` as they are or, for a drawn one, those at `picks`."""

    name: str
    values: Sequence[Cell]
    picks: Sequence[int] | None = None

    def spread(self, converted: list[Cell]) -> list[Cell]:
        """One item a row, from one item a value, so that a pool is converted only once."""
        return converted if self.picks is None else [converted[pick] for pick in self.picks]


def is_filled(cell: Cell) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def is_whole(cell: Cell) -> bool:
    return type(cell) is int or (type(cell) is float and cell.is_integer() and abs(cell) <= 2**53)


def as_text(cell: Cell) -> str:
    if isinstance(cell, CellError):
        return cell.value
    return "" if cell is None else str(int(cell) if is_whole(cell) else cell)


def match_key(cell: Cell) -> str:
    """Equal for texts that differ only in case, spacing or the way an accent is stored."""
    return " ".join(unicodedata.normalize("NFKC", as_text(cell)).casefold().split())


def comparable(cells: Sequence[Cell]) -> list[Cell]:
    """Texts by their match key, and those that spell a whole number as that number."""
    values = [None if isinstance(cell, CellError) else cell for cell in cells]
    keys = {text: match_key(text) for text in set(values) if isinstance(text, str)}
    numbers = {text: float(key) for text, key in keys.items() if key.isdecimal() and len(key) < 16}
    spelled: dict[Cell, Cell] = {**keys, **numbers}
    return [spelled.get(value, value) for value in values]


def column_number(letters: str) -> int:
    """1, 2, ..., 26, 27 for A, B, ..., Z, AA."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def letters(column: int) -> str:
    """A, B, ..., Z, AA for 0, 1, ..., 25, 26."""
    return "" if column < 0 else letters(column // 26 - 1) + chr(ord("A") + column % 26)
