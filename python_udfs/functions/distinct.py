"""Run plain Python once for each distinct value of a column."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc


def map_distinct(
    values: pa.Array, function: Callable[[str], object], result: pa.DataType
) -> pa.Array:
    distinct = pc.unique(values).drop_null()
    results = pa.array(map(function, distinct.to_pylist()), result)
    return results.take(pc.index_in(values, distinct))


def over_distinct(function: Callable[[str], str | None]) -> Callable[[pa.Array], pa.Array]:
    def apply(values: pa.Array) -> pa.Array:
        return map_distinct(values, function, pa.string())

    return apply
