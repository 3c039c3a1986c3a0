"""Coherent fake data from a workbook: `workbook` reads, `layout` finds the tables, `draw` fills."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from python_udfs.dummy.draw import draw
from python_udfs.dummy.output import to_arrow

if TYPE_CHECKING:
    import pyarrow


def make(workbook: Path, keep: Sequence[str], seed: int | None) -> pyarrow.Table:
    """Sheet 1 of `workbook`, with every column that is not in `keep` drawn from its pool."""
    return to_arrow(draw(workbook, keep, seed).columns)
