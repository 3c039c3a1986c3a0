"""An event's shape is its JSON with types for values: `{"meta":{"dt":"VARCHAR"}}`.

Many events share one, so Python matches shapes against the allow-list, and never events.
"""

import functools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from datadiet.events.personal import is_personal_name
from datadiet.events.rules import FIELDS, READ, Key, Rule, key_of, names_an_ip

DEEPEST = 30
LONGEST_NAME = 200
MOST_NAMED = 10
TEXT, WHOLE, NUMBER, NOTHING = pa.string(), pa.int64(), pa.float64(), pa.null()
TIME, DATE = pa.timestamp("us"), pa.date32()
# An integer that a double would round. Its column is WHOLE, and cannot widen to NUMBER.
LARGE, LARGEST_EXACT = pa.decimal128(19), 2**53
# A list of objects, whose keys are fields of their own.
ITEMS = pa.list_(pa.null())
TYPES = {
    "VARCHAR": TEXT,
    "BIGINT": WHOLE,
    "DOUBLE": NUMBER,
    "BOOLEAN": pa.bool_(),
    "TIMESTAMP": TIME,
    "DATE": DATE,
}
ALIASES = {"UBIGINT": WHOLE, "HUGEINT": WHOLE, "LARGE": LARGE, "JSON": TEXT, "NULL": NOTHING}
NAMES = {data_type: name for name, data_type in TYPES.items()}
SINGLE = (*NAMES, LARGE)
TIME_RESULTS = {"hour": TIME, "day": DATE}
FITTING = {
    "hash": (TEXT, WHOLE, LARGE),
    "country": (TEXT,),
    "os_family": (TEXT,),
    "edit_count_bucket": (TEXT, WHOLE, LARGE, NUMBER),
    READ: SINGLE,
    **dict.fromkeys(TIME_RESULTS, (TEXT, WHOLE, LARGE, NUMBER, TIME, DATE)),
}
WORDS = {
    TEXT: "text",
    WHOLE: "a whole number",
    LARGE: "a very large whole number",
    NUMBER: "a fraction",
    pa.bool_(): "true or false",
    TIME: "a time",
    DATE: "a date",
    ITEMS: "a list of objects",
}
AN_OBJECT, AN_IP = "an object", "an IP address"


@dataclass(frozen=True)
class Found:
    """A listed field of one shape. `misfit` says what it holds, if its action cannot take that."""

    names: Key
    lists: tuple[int, ...]  # How many of the names lead to each list of objects on the way.
    pointer: str
    action: str
    type: pa.DataType
    misfit: str = ""
    inner_names: Key = ()  # Of an object that is listed as a single value.

    @functools.cached_property
    def key(self) -> Key:
        return key_of(self.names)


def in_words(data_type: pa.DataType) -> str:
    if data_type in WORDS:
        return WORDS[data_type]
    return f"a list with {WORDS.get(innermost(data_type), 'objects')}"


def innermost(data_type: pa.DataType) -> pa.DataType:
    return innermost(data_type.value_type) if pa.types.is_list(data_type) else data_type


def with_innermost(data_type: pa.DataType, inner: pa.DataType) -> pa.DataType:
    is_list = pa.types.is_list(data_type)
    return pa.list_(with_innermost(data_type.value_type, inner)) if is_list else inner


def stored(data_type: pa.DataType) -> pa.DataType:
    return with_innermost(data_type, WHOLE) if innermost(data_type) == LARGE else data_type


def type_of(shape: Any) -> pa.DataType:
    """Of a value or a list of them. `NOTHING` is a list that has yet to show what it holds."""
    if isinstance(shape, list):
        return NOTHING if (inner := type_of(shape[0])) == NOTHING else pa.list_(inner)
    return (TYPES | ALIASES)[shape]


def shape_of(data_type: pa.DataType) -> Any:
    return [shape_of(data_type.value_type)] if pa.types.is_list(data_type) else NAMES[data_type]


def marking_large(shape: Any, without: Any) -> Any:
    """`without` is the shape of the same event with its large integers replaced."""
    if isinstance(shape, dict) and isinstance(without, dict):
        return {name: marking_large(v, without.get(name, v)) for name, v in shape.items()}
    if isinstance(shape, list) and isinstance(without, list):
        return [marking_large(shape[0], without[0])]
    if shape == without or not isinstance(shape, str):
        return shape
    return "VARCHAR" if shape == "DOUBLE" else "LARGE"


def widen(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    """The narrowest type that holds both exactly. Text holds anything."""
    if one == other or NOTHING in (one, other):
        return other if one == NOTHING else one
    if pa.types.is_list(one) and pa.types.is_list(other):
        return pa.list_(widen(one.value_type, other.value_type))
    return next((wider for wider in (LARGE, NUMBER) if {one, other} == {WHOLE, wider}), TEXT)


def fits(data_type: pa.DataType, column_type: pa.DataType) -> bool:
    return stored(widen(column_type, data_type)) == stored(column_type)


def object_in(shape: Any) -> dict[str, Any] | None:
    if isinstance(shape, list):
        return object_in(shape[0])
    return shape if isinstance(shape, dict) else None


def plain_names(shape: dict[str, Any]) -> Key:
    """The names that a message may quote: any other could be someone's data."""
    return tuple(name for name in shape if re.fullmatch(r"[A-Za-z_][\w-]{0,39}", name))[:MOST_NAMED]


def misfit(rule: Rule, shape: Any) -> str:
    if object_in(shape) is not None:
        return AN_OBJECT if isinstance(shape, dict) else WORDS[ITEMS]
    if rule.action == "keep" or (rule.action == "keep_all" and not rule.place):
        return AN_IP * names_an_ip(rule.name)
    if type_of(shape) in FITTING.get(rule.action, ()):
        return ""
    return "a list" if isinstance(shape, list) else WORDS[type_of(shape)]


def can_name_a_column(name: str) -> bool:
    return len(name) <= LONGEST_NAME and name.isprintable() and not is_personal_name(name)


def walk(
    shape: dict[str, Any], parent: Rule, names: Key, lists: tuple[int, ...], pointer: str
) -> Iterator[Found]:
    for name, inner in shape.items():
        rule = parent.child(name)
        # "JSON" is an empty object, or a key with values of several types, as items may have.
        if rule and inner == "JSON" and lists and rule.action != FIELDS:
            inner = "VARCHAR"
        if rule is None or inner in ("NULL", "JSON"):
            continue
        if parent.action == "keep_all" and not can_name_a_column(name):
            yield Found(names, lists, pointer, "keep_all", NOTHING, "a key that is not a name")
            continue
        way = (*names, rule.name)
        place = f"{pointer}/{name.replace('~', '~0').replace('/', '~1')}"
        has_fields = rule.action in (FIELDS, "keep_all")
        if has_fields and isinstance(inner, dict):
            yield from walk(inner, rule, way, lists, place)
        elif has_fields and isinstance(inner, list) and isinstance(inner[0], dict):
            yield Found(way, lists, place, rule.action, ITEMS)
            yield from walk(inner[0], rule, way, (*lists, len(way)), place)
        elif has_fields and rule.place and inner in (["NULL"], ["JSON"]):
            yield Found(way, lists, place, rule.action, ITEMS)
        elif wrong := misfit(rule, inner):
            inner_names = plain_names(object_in(inner) or {})
            yield Found(way, lists, place, rule.action, NOTHING, wrong, inner_names)
        else:
            action = "keep" if rule.action == "keep_all" else rule.action
            yield Found(way, lists, place, action, type_of(inner))


@functools.lru_cache(maxsize=4096)
def listed_fields(shape: str, root: Rule) -> list[Found]:
    return list(walk(json.loads(shape), root, (), (), ""))
