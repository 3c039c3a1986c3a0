"""The columns of a retained table: flat by key for the logic, nested in the files.

Below a list of objects, a flat column has a value for each item. The list's own key then has an
array of the type ITEMS, which says how many items each row has.
"""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from datadiet.events import payloads, shapes
from datadiet.events.rules import DAY_COLUMN, Key, key_of

DAY = pa.field(DAY_COLUMN, shapes.TIME)


@dataclass(frozen=True)
class Column:
    names: Key
    action: str
    type: pa.DataType
    lists: tuple[int, ...] = ()  # How many of the names lead to each list of objects on the way.


type Columns = Mapping[Key, Column]
type Arrays = Mapping[Key, pa.Array]
# Takes a column's names, its texts, and the row that each text is in.
type TextFunction = Callable[[Key, pa.Array, np.ndarray], pa.Array]


def listing(lists: pa.Array, items: pa.Array) -> pa.Array:
    """Lists as long as `lists`, of other items."""
    ends = np.cumsum(pc.list_value_length(lists).fill_null(0))
    offsets = pa.array(np.concatenate([[0], ends]), pa.int32())
    return pa.ListArray.from_arrays(offsets, items, mask=lists.is_null())


def outline(lists: pa.Array) -> pa.Array:
    return listing(lists, pa.nulls(len(lists.flatten())))


def leaves(
    array: pa.Array, names: Key = (), lists: tuple[int, ...] = ()
) -> Iterator[tuple[Key, tuple[int, ...], pa.Array]]:
    if pa.types.is_struct(array.type):
        for field, inner in zip(array.type, array.flatten(), strict=True):
            yield from leaves(inner, (*names, field.name), lists)
    elif pa.types.is_list(array.type) and pa.types.is_struct(array.type.value_type):
        yield names, lists, outline(array)
        yield from leaves(array.flatten(), names, (*lists, len(names)))
    else:
        yield names, lists, array


def flatten(rows: pa.RecordBatch) -> dict[Key, pa.Array]:
    return {key_of(names): array for names, _, array in leaves(rows.to_struct_array())}


def widened(array: pa.Array, data_type: pa.DataType) -> pa.Array:
    if array.type == data_type:
        return array
    if pa.types.is_nested(array.type):
        return payloads.typed(payloads.to_json(array), data_type)
    return array.cast(data_type, safe=False)


def fields(arrays: Arrays, columns: list[Column], depth: int, length: int) -> dict[str, pa.Array]:
    """The fields of an object whose columns share their first `depth` names."""
    groups = defaultdict(list)
    for column in columns:
        groups[key_of(column.names[: depth + 1])].append(column)
    found = {}
    for key, group in groups.items():
        first = group[0]
        if len(first.names) == len(key):
            array = widened(arrays.get(key, pa.nulls(length, first.type)), first.type)
        elif len(key) in first.lists:
            lists = arrays.get(key, pa.nulls(length, shapes.ITEMS))
            array = listing(lists, struct(fields(arrays, group, len(key), len(lists.flatten()))))
        else:
            array = struct(fields(arrays, group, len(key), length))
        found[first.names[depth]] = array
    return found


def struct(named: Mapping[str, pa.Array]) -> pa.Array:
    """An object in which nothing was kept is NULL."""
    is_empty = functools.reduce(pc.and_, (array.is_null() for array in named.values()))
    return pa.StructArray.from_arrays(named.values(), list(named), mask=is_empty)


def nest(arrays: Arrays, columns: Columns) -> pa.RecordBatch:
    """Exactly `columns`, after the day. What `arrays` lacks is NULL, and the rest is left out."""
    days, ordered = arrays[DAY_COLUMN,], [columns[key] for key in sorted(columns)]
    return pa.record_batch({DAY_COLUMN: days, **fields(arrays, ordered, 0, len(days))})


def schema_of(columns: Columns) -> pa.Schema:
    return nest({(DAY_COLUMN,): pa.array([], DAY.type)}, columns).schema


def with_texts(rows: pa.RecordBatch, function: TextFunction) -> pa.RecordBatch:
    """Pass the texts of each column, at any depth, through a function."""

    def visit(array: pa.Array, names: Key, owners: np.ndarray) -> pa.Array:
        if pa.types.is_struct(array.type):
            inner = zip(array.type, array.flatten(), strict=True)
            found = [visit(values, (*names, field.name), owners) for field, values in inner]
            return pa.StructArray.from_arrays(found, array.type.names, mask=array.is_null())
        if pa.types.is_list(array.type):
            lengths = pc.list_value_length(array).fill_null(0)
            return listing(array, visit(array.flatten(), names, np.repeat(owners, lengths)))
        is_text = array.type in (pa.string(), pa.large_string())
        return function(names, array, owners) if is_text else array

    return pa.RecordBatch.from_struct_array(visit(rows.to_struct_array(), (), np.arange(len(rows))))


def texts_in(rows: pa.RecordBatch) -> list[tuple[Key, pa.Array, np.ndarray]]:
    found = []

    def collect(names: Key, texts: pa.Array, owners: np.ndarray) -> pa.Array:
        found.append((names, texts, owners))
        return texts

    with_texts(rows, collect)
    return found


def sort(rows: pa.Table) -> pa.Table:
    """By the kept values, as the order in which events came would link them to each other."""
    flat = rows.drop_columns(DAY_COLUMN).to_struct_array().combine_chunks()
    keys = [array for _, lists, array in leaves(flat) if not lists and array.type in shapes.NAMES]
    if not keys:
        return rows
    by = pa.record_batch(keys, names=[f"k{n}" for n in range(len(keys))])
    return rows.take(pc.sort_indices(by, [(name, "ascending") for name in by.schema.names]))
