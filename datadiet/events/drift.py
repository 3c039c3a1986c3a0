"""Work out a table's columns from those it has and the shapes of its events, day by day.

Anyone can send an event, so no few of them may change the type of a column or use a table up.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

import pyarrow as pa

from datadiet.events import shapes
from datadiet.events.columns import Column, Columns
from datadiet.events.rules import DAY_COLUMN, Key, Rule
from datadiet.events.shapes import MOST_NAMED, Found

type Census = Counter[Found]
# Fewer events than this are no evidence of a new schema.
FEWEST_TO_COUNT = 100
MOST_COLUMNS = 1000
# Below keep_all, fields that few events have may fill only this many.
MOST_RARE_COLUMNS = 500
KEPT_AS = {"text": shapes.TEXT, "number": shapes.NUMBER}


def is_most(count: int, total: int) -> bool:
    return count >= FEWEST_TO_COUNT and 2 * count > total


def commonest(types: Counter[pa.DataType]) -> pa.DataType:
    """The type that holds the most values as what they are: a number is not text."""

    def held(candidate: pa.DataType) -> int:
        if shapes.innermost(candidate) == shapes.TEXT:
            return types[candidate]
        return sum(count for other, count in types.items() if shapes.fits(other, candidate))

    scores = {candidate: held(candidate) for candidate in types}
    best = max(scores.values())
    return functools.reduce(shapes.widen, (found for found in scores if scores[found] == best))


def steps(column: Column | Found, key: Key) -> dict[Key, str]:
    """What each name on the way to a column stands for."""
    above = {key[:n]: "list" if n in column.lists else "object" for n in range(1, len(key))}
    return above | {key: "value"}


class Growth:
    """Columns are only ever added or widened. `is_large` asks the retained rows of a column
    whether they hold an integer that a double would round."""

    def __init__(self, root: Rule, held: Columns, is_large: Callable[[Key], bool]) -> None:
        self.root, self.columns, self.is_large = root, dict(held), is_large
        self.large: set[Key] = set()
        self.layout: dict[Key, str] = {(DAY_COLUMN,): "the day"}
        for key, column in held.items():
            self.layout |= steps(column, key)
            self.follow_list(key)

    def add_day(self, census: Census) -> None:
        types: dict[tuple[Key, tuple[int, ...]], Counter[pa.DataType]] = defaultdict(Counter)
        spelt: dict[tuple[Key, tuple[int, ...]], Found] = {}
        for field in sorted(census, key=lambda field: field.names):
            if not field.misfit and field.type not in (shapes.NOTHING, shapes.ITEMS):
                types[field.key, field.lists][field.type] += census[field]
                spelt.setdefault((field.key, field.lists), field)
        new = [way for way in types if way[0] not in self.columns]
        has_room_for_all = len(self.columns) + len(new) <= MOST_RARE_COLUMNS
        for way in sorted(types, key=lambda way: (-types[way].total(), -len(way[0]), way)):
            field, found = spelt[way], types[way]
            if any(shapes.innermost(some) == shapes.LARGE for some in found):
                self.large.add(field.key)
            if field.key in self.columns:
                self.drift(field, found)
            elif has_room_for_all or self.has_room_for(field.key, found.total()):
                self.add(field, found)

    def has_room_for(self, key: Key, count: int) -> bool:
        rule = self.root.at(key)
        is_common = count >= FEWEST_TO_COUNT and len(self.columns) < MOST_COLUMNS
        return is_common or bool(rule and rule.place)

    def add(self, field: Found, types: Counter[pa.DataType]) -> None:
        way = steps(field, field.key)
        if all(self.layout.get(key, kind) == kind for key, kind in way.items()):
            made = shapes.TIME_RESULTS.get(field.action, shapes.TEXT)
            data_type = shapes.stored(commonest(types)) if field.action == "keep" else made
            self.columns[field.key] = Column(field.names, field.action, data_type, field.lists)
            self.layout |= way
            self.follow_list(field.key)

    def drift(self, field: Found, types: Counter[pa.DataType]) -> None:
        column = self.columns[field.key]
        others = Counter({t: n for t, n in types.items() if not shapes.fits(t, column.type)})
        is_kept = column.action == "keep" and column.lists == field.lists
        if is_kept and is_most(others.total(), types.total()):
            self.widen(field.key, commonest(others))

    def follow_list(self, key: Key) -> None:
        rule = self.root.at(key)
        if rule and rule.kept_as:
            self.widen(key, shapes.with_innermost(self.columns[key].type, KEPT_AS[rule.kept_as]))

    def widen(self, key: Key, wanted: pa.DataType) -> None:
        column, old = self.columns[key], self.columns[key].type
        if pa.types.is_struct(shapes.innermost(old)):
            return  # As text, the objects that format 1 kept could no longer be found.
        becomes = shapes.innermost(old), shapes.innermost(wanted)
        if becomes == (shapes.WHOLE, shapes.NUMBER) and (key in self.large or self.is_large(key)):
            old = shapes.with_innermost(old, shapes.LARGE)
        self.columns[key] = replace(column, type=shapes.stored(shapes.widen(old, wanted)))


def unseen(table: str, root: Rule, columns: Columns) -> Iterator[str]:
    """A misspelt field would be dropped without a word, until its raw events are gone."""
    seen = {key[:n] for key in columns for n in range(len(key) + 1)}
    if keys := [key for key, _ in root.actions() if key and key not in seen]:
        names = ", ".join(".".join(key) for key in keys[:MOST_NAMED])
        more = f" and {len(keys) - MOST_NAMED:,} more" * (len(keys) > MOST_NAMED)
        is_dotted = any("." in name for key in keys for name in key)
        hint = " A name with a dot is one name: indent a nested field." * is_dotted
        yield f"{table}: listed, but in no event so far: {names}{more}.{hint}"
