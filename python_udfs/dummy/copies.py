"""Find the pools that were copied from the real sheet."""

from collections import Counter
from collections.abc import Mapping, Sequence

from python_udfs.dummy.cells import Cell, comparable
from python_udfs.dummy.layout import Table

FEWEST_ROWS = 3  # A value that this many real rows share, such as a currency, is nobody's own.


def copied_columns(pool: Mapping[str, Sequence[Cell]], real: Table) -> list[str]:
    """The columns in which most of a pool's rows repeat what only one or two real rows hold.

    A text column is also judged alone, since a made-up column beside it does not hide it. Numbers
    and dates often match by chance, so they are judged together.
    """
    texts = [key for key, cells in pool.items() if any(isinstance(cell, str) for cell in cells)]
    others = tuple(key for key in pool if key not in texts)
    groups = {tuple(pool), *((key,) for key in texts), *([others] if len(others) > 1 else [])}
    made_up = {key: comparable(cells) for key, cells in pool.items()}
    true = {key: comparable(real.fields[key].cells) for key in pool}

    def is_copied(group: tuple[str, ...]) -> bool:
        rows = list(zip(*(made_up[key] for key in group), strict=True))
        real_rows = zip(*(true[key] for key in group), strict=True)
        counts = Counter(filter(set(rows).__contains__, real_rows))
        return 2 * sum(0 < counts[row] < FEWEST_ROWS for row in rows) > len(rows)

    copied = {key for group in filter(is_copied, groups) for key in group}
    return [key for key in pool if key in copied]
