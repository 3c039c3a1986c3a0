"""An event's shape is its JSON with types for values: `{"meta":{"dt":"VARCHAR"}}`.

Many events share one, so Python matches shapes against the allow-list, and never events.
"""

import functools
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from datadiet.events.rules import FIELDS, Key, Rule, key_of

DEEPEST = 30
MOST_COLUMNS = 1000
LARGEST_EXACT = 2**53  # Doubles skip some of the integers above it.
TEXT, WHOLE, NUMBER, NOTHING = pa.string(), pa.int64(), pa.float64(), pa.null()
TYPES = {
    "VARCHAR": TEXT,
    "BIGINT": WHOLE,
    "DOUBLE": NUMBER,
    "BOOLEAN": pa.bool_(),
    "TIMESTAMP": pa.timestamp("us"),
    "DATE": pa.date32(),
}
ALIASES = {"UBIGINT": WHOLE, "HUGEINT": WHOLE, "JSON": TEXT, "NULL": NOTHING}
NAMES = {data_type: name for name, data_type in TYPES.items()}
FITTING = {
    "hash": (TEXT, WHOLE),
    "country": (TEXT,),
    "os_family": (TEXT,),
    "edit_count_bucket": (TEXT, WHOLE, NUMBER),
}
WORDS = {TEXT: "text", WHOLE: "a whole number", NUMBER: "a fraction", pa.bool_(): "true or false"}


@dataclass(frozen=True)
class Found:
    """A listed field of one shape. `misfit` says what it holds, if its action cannot take that."""

    names: Key
    pointer: str
    action: str
    type: pa.DataType
    misfit: str
    place: str

    @functools.cached_property
    def key(self) -> Key:
        return key_of(self.names)


def struct_of(fields: dict[str, pa.DataType]) -> pa.DataType:
    """An object in a list. One whose keys cannot be columns is kept as JSON text."""
    fields = {name: inner for name, inner in sorted(fields.items()) if inner != NOTHING}
    if len({name.lower() for name in fields if name}) < len(fields) or len(fields) > MOST_COLUMNS:
        return TEXT
    return pa.struct(fields) if fields else NOTHING


def type_of(shape: Any) -> pa.DataType:
    """`NOTHING` stands for a list that has yet to show what it holds."""
    if isinstance(shape, dict):
        return struct_of({name: type_of(inner) for name, inner in shape.items()})
    if isinstance(shape, list):
        return NOTHING if (inner := type_of(shape[0])) == NOTHING else pa.list_(inner)
    return (TYPES | ALIASES)[shape]


def shape_of(data_type: pa.DataType) -> Any:
    if pa.types.is_struct(data_type):
        return {field.name: shape_of(field.type) for field in data_type}
    return [shape_of(data_type.value_type)] if pa.types.is_list(data_type) else NAMES[data_type]


def widen(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    """The narrowest type that holds both. Text holds anything."""
    if one == other or NOTHING in (one, other):
        return other if one == NOTHING else one
    if pa.types.is_list(one) and pa.types.is_list(other):
        return pa.list_(widen(one.value_type, other.value_type))
    if pa.types.is_struct(one) and pa.types.is_struct(other):
        fields = {field.name: field.type for field in one}
        return struct_of(
            fields | {f.name: widen(fields.get(f.name, NOTHING), f.type) for f in other}
        )
    return NUMBER if {one, other} == {WHOLE, NUMBER} else TEXT


def misfit(rule: Rule, shape: Any) -> str:
    if isinstance(shape, dict):
        return "an object"
    data_type = type_of(shape)
    is_kept = rule.action == "keep" or (rule.action == "keep_all" and not rule.place)
    if is_kept or data_type in FITTING.get(rule.action, ()):
        return ""
    return "a list" if isinstance(shape, list) else WORDS.get(data_type, "a time")


def walk(shape: dict[str, Any], parent: Rule, names: Key, pointer: str) -> Iterator[Found]:
    for name, inner in shape.items():
        rule = parent.child(name)
        # "JSON" is an empty object, or a key that the event has twice with different types.
        if rule is None or inner in ("NULL", "JSON"):
            continue
        way = (*names, rule.name), f"{pointer}/{name.replace('~', '~0').replace('/', '~1')}"
        if isinstance(inner, dict) and rule.action in (FIELDS, "keep_all"):
            yield from walk(inner, rule, *way)
        else:
            wrong = misfit(rule, inner)
            action = "keep" if rule.action == "keep_all" and not wrong else rule.action
            yield Found(*way, action, NOTHING if wrong else type_of(inner), wrong, rule.place)


@functools.lru_cache(maxsize=4096)
def listed_fields(shape: str, root: Rule) -> list[Found]:
    return list(walk(json.loads(shape), root, (), ""))
