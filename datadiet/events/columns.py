"""The columns of a retained table: flat by key for the logic, nested in the files."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from datadiet.events import payloads, shapes
from datadiet.events.rules import DAY_COLUMN, Key, key_of

DAY = pa.field(DAY_COLUMN, pa.timestamp("us"))


@dataclass(frozen=True)
class Column:
    names: Key
    action: str
    type: pa.DataType


type Columns = Mapping[Key, Column]


def leaves(array: pa.Array, names: Key = ()) -> Iterator[tuple[Key, pa.Array]]:
    if not pa.types.is_struct(array.type):
        yield names, array
        return
    for field, inner in zip(array.type, array.flatten(), strict=True):
        yield from leaves(inner, (*names, field.name))


def flatten(rows: pa.RecordBatch) -> dict[Key, pa.Array]:
    return {key_of(names): array for names, array in leaves(rows.to_struct_array())}


def group(named: Mapping[Key, pa.Array]) -> dict[str, pa.Array]:
    """Nest by the first name. An object in which nothing was kept is NULL."""
    spellings: dict[str, str] = {}
    groups: dict[str, dict[Key, pa.Array]] = defaultdict(dict)
    for (first, *rest), array in named.items():
        groups[spellings.setdefault(first.lower(), first)][tuple(rest)] = array
    return {name: inner[()] if () in inner else struct(inner) for name, inner in groups.items()}


def struct(named: Mapping[Key, pa.Array]) -> pa.Array:
    fields = group(named)
    is_empty = functools.reduce(pc.and_, (array.is_null() for array in fields.values()))
    return pa.StructArray.from_arrays(fields.values(), list(fields), mask=is_empty)


def widened(array: pa.Array, data_type: pa.DataType) -> pa.Array:
    if array.type == data_type:
        return array
    if pa.types.is_nested(array.type):
        return payloads.typed(payloads.to_json(array), data_type)
    return array.cast(data_type, safe=False)


def nest(arrays: Mapping[Key, pa.Array], columns: Columns) -> pa.RecordBatch:
    """Exactly `columns`, after the day. What `arrays` lacks is NULL, and the rest is left out."""
    days = arrays[DAY_COLUMN,]
    named = {
        column.names: widened(arrays.get(key, pa.nulls(len(days), column.type)), column.type)
        for key, column in sorted(columns.items())
    }
    return pa.record_batch({DAY_COLUMN: days, **group(named)})


def schema_of(columns: Columns) -> pa.Schema:
    return nest({(DAY_COLUMN,): pa.array([], DAY.type)}, columns).schema


def sort(rows: pa.Table) -> pa.Table:
    """By the kept values, as the order in which events came would link them to each other."""
    flat = rows.drop_columns(DAY_COLUMN).to_struct_array().combine_chunks()
    keys = [array for _, array in leaves(flat) if array.type in shapes.NAMES]
    if not keys:
        return rows
    by = pa.record_batch(keys, names=[f"k{n}" for n in range(len(keys))])
    return rows.take(pc.sort_indices(by, [(name, "ascending") for name in by.schema.names]))
