"""Batches of JSON events to columns, by a DuckDB of this thread's own, on either engine.

Every query is a constant. Field names reach DuckDB only as bound values.
"""

import functools
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from datadiet.events import shapes
from datadiet.events.rules import Key, Rule
from datadiet.inputs.batch_sql import compute
from python_udfs.functions.distinct import map_distinct

MOST_CELLS = 4_000_000
HUGE_NUMBER = r"[:,\[\s]-?(9[2-9]\d{17}|\d{20})"
# An integer from 9,007,000,000,000,000 up, just short of where doubles begin to skip some.
LARGE_NUMBER = r"([:,\[]\s*)-?(?:9(?:00[7-9]|0[1-9]\d|[1-9]\d\d)\d{12}|\d{17,})(\s*[,\]}])"
ALL_TRUE = 0x0101010101010101
STRINGS = re.compile(r'"(?:[^"\\]|\\.)*+"?')


def to_json(values: pa.Array) -> pa.Array:
    return compute("select cast(to_json(value) as varchar) from batch", values)


def depth(line: str) -> int:
    codes = np.frombuffer(STRINGS.sub("", line).encode(), np.uint8) | 0x20
    return int(np.cumsum((codes == ord("{")).astype(int) - (codes == ord("}"))).max(initial=0))


def quote_huge_numbers(line: str) -> str:
    """An id beyond 64 bits becomes text, where a number would lose its last digits."""

    def whole(digits: str) -> int | str:
        return int(digits) if len(digits) <= 20 and abs(int(digits)) < 2**63 else digits

    try:
        return json.dumps(json.loads(line, parse_int=whole))
    except ValueError, RecursionError:
        return line


def mend(lines: pa.Array, rows: np.ndarray, repair: Callable[[str], str]) -> pa.Array:
    if not len(rows):
        return lines
    repaired = pa.array(map(repair, lines.take(rows).to_pylist()), pa.string())
    return pc.replace_with_mask(lines, np.isin(np.arange(len(lines)), rows), repaired)


def matching(lines: pa.Array, rows: np.ndarray, pattern: str) -> np.ndarray:
    return rows[np.asarray(pc.match_substring_regex(lines.take(rows), pattern))]


def suspects(lines: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The rows that may be too deep, and those that may hold a large number, from their bytes."""
    _, offsets, data = lines.buffers()
    starts = np.frombuffer(offsets, np.int32, len(lines) + 1, 4 * lines.offset)
    codes = np.frombuffer(data, np.uint8, starts[-1])
    brackets = np.diff(np.flatnonzero(codes | 0x20 == ord("{")).searchsorted(starts))
    # A run of 16 digits covers a whole aligned word of eight.
    words = (codes[: len(codes) // 8 * 8] - ord("0") < 10).view(np.uint64)
    runs = np.flatnonzero(np.diff((8 * np.flatnonzero(words == ALL_TRUE)).searchsorted(starts)))
    return np.flatnonzero(brackets > shapes.DEEPEST), matching(lines, runs, LARGE_NUMBER)


def structures(lines: pa.Array) -> pa.Array:
    return compute("select cast(try(json_structure(value)) as varchar) from batch", lines)


def with_large_numbers(lines: pa.Array, found: pa.Array) -> pa.Array:
    """Shapes that tell large integers from others: those whose place changes when they go."""
    without = structures(pc.replace_substring_regex(lines, LARGE_NUMBER, r"\1true\2"))
    pairs = pc.binary_join_element_wise(found, pc.coalesce(without, found), "\n")

    def mark(pair: str) -> str:
        return json.dumps(shapes.marking_large(*map(json.loads, pair.split("\n"))))

    return map_distinct(pairs, mark, pa.string())


def parse(lines: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Each line, and its shape: NULL unless the line is a JSON object of a sane depth."""
    deep, large = suspects(lines)
    lines = mend(lines, deep, lambda line: "too deep: " * (depth(line) > shapes.DEEPEST) + line)
    lines = mend(lines, matching(lines, large, HUGE_NUMBER), quote_huge_numbers)
    found = structures(lines)
    if len(large):
        marked = with_large_numbers(lines.take(large), found.take(large))
        found = pc.replace_with_mask(found, np.isin(np.arange(len(lines)), large), marked)
    return lines, pc.if_else(pc.starts_with(found, "{"), found, None)


def texts_at(payloads: pa.Array, pointers: list[str]) -> list[pa.Array]:
    query, step = "select json_extract_string(value, ?) from batch", MOST_CELLS // len(pointers) + 1
    slices = [
        compute(query, payloads[n : n + step], pointers) for n in range(0, len(payloads), step)
    ]
    return [
        pa.concat_arrays([pc.list_element(lists, position) for lists in slices])
        for position in range(len(pointers))
    ]


def census(events: Any, root: Rule) -> Counter[shapes.Found]:
    """How many events have each listed field, by its spelling and type."""
    found: Counter[shapes.Found] = Counter()
    for row in pc.value_counts(events["shape"].drop_null()).to_pylist():
        for field in shapes.listed_fields(row["values"], root):
            found[field] += row["counts"]
    return found


def extract(events: Any, root: Rule, wanted: Callable[[shapes.Found], bool]) -> dict[Key, pa.Array]:
    """The listed fields as text, however each event spells their names.

    A value is read only where its event's own shape fits the action, so an object that turns up
    in place of a text is never kept as one.
    """
    encoded = pc.dictionary_encode(events["shape"])
    users: dict[tuple[Key, str], list[int]] = defaultdict(list)
    for index in pc.unique(encoded.indices).drop_null().to_pylist():
        for found in shapes.listed_fields(encoded.dictionary[index].as_py(), root):
            if not found.misfit and not found.lists and wanted(found):
                users[found.key, found.pointer].append(index)
    if not users:
        return {}
    payloads = events["payload"]
    if encoded.null_count:
        payloads = pc.if_else(encoded.is_valid(), payloads, None)
    spellings = sorted(users, reverse=True)
    columns: dict[Key, pa.Array] = {}
    for (key, pointer), texts in zip(
        spellings, texts_at(payloads, [pointer for _, pointer in spellings]), strict=True
    ):
        fits = pc.is_in(encoded.indices, pa.array(users[key, pointer], encoded.indices.type))
        if fits.false_count:
            texts = pc.if_else(fits, texts, None)
        columns[key] = pc.coalesce(columns[key], texts) if key in columns else texts
    return columns


reading = functools.lru_cache(maxsize=256)(Rule.reading)


def first_of(events: Any, *choices: Sequence[Key]) -> list[pa.Array]:
    """For each choice of fields, the first single value that an event has among them."""
    root = reading(tuple(key for keys in choices for key in keys))
    columns = extract(events, root, lambda found: found.type in shapes.SINGLE)
    nulls = pa.nulls(len(events), pa.string())
    return [pc.coalesce(*(columns[k] for k in keys if k in columns), nulls) for keys in choices]


def items(lists: pa.Array) -> pa.Array:
    """The items of JSON lists, each as JSON."""
    query = """select cast(json_transform(value, '["JSON"]') as varchar[]) from batch"""
    return compute(query, lists).cast(pa.list_(pa.string()))


def typed(texts: pa.Array, data_type: pa.DataType) -> pa.Array:
    """NULL where a value does not fit after all, which its shape could not tell."""
    if data_type == shapes.TEXT:
        return texts
    if pa.types.is_temporal(data_type):
        texts = to_json(pc.if_else(pc.match_substring_regex(texts, r"^\d{4}-"), texts, None))
    shape = json.dumps(shapes.shape_of(data_type))
    return compute("select try(json_transform(value, ?)) from batch", texts, shape).cast(data_type)


def without_objects(texts: pa.Array) -> pa.Array:
    """NULL for each JSON list that has an object among its items."""
    is_wrong = pc.match_substring_regex(texts, r'^\[(?:[^"{]|"(?:[^"\\]|\\.)*")*\{')
    return pc.if_else(is_wrong, None, texts)
