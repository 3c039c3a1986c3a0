"""A batch of raw events to the columns of their table. What does not fit is NULL, and counted."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import pyarrow as pa

from datadiet.events import payloads, shapes
from datadiet.events.columns import Columns, outline
from datadiet.events.rules import Key, Rule
from datadiet.events.shapes import Found

NO_COLUMN = "a field for which the table has no column"
UNREADABLE = "a value that cannot be read as such"


def problem(found: Found, columns: Columns, lists: set[Key]) -> str:
    """Why a field's value cannot go into the table, if it cannot."""
    column = columns.get(found.key)
    if found.misfit:
        return found.misfit
    if found.key in lists:
        return "" if found.type in (shapes.ITEMS, shapes.NOTHING) else shapes.in_words(found.type)
    if column is None or column.lists != found.lists:
        return NO_COLUMN
    is_time_as_text = found.type == shapes.TEXT and pa.types.is_temporal(column.type)
    is_open = column.action != "keep" or is_time_as_text or shapes.fits(found.type, column.type)
    is_single = found.type != shapes.ITEMS and not pa.types.is_struct(shapes.innermost(column.type))
    return "" if is_open and is_single else shapes.in_words(found.type)


@dataclass
class Reading:
    """`apply` makes the values of each action but `keep`."""

    root: Rule
    columns: Columns
    apply: Callable[[str, pa.Array], pa.Array]
    misfits: Counter[Found] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.lists = {key[:n] for key, column in self.columns.items() for n in column.lists}

    def arrays(
        self, events: pa.RecordBatch, names: Key = (), lists: tuple[int, ...] = ()
    ) -> dict[Key, pa.Array]:
        """The items of a list of objects are read like events, by the rule of their list."""
        rule = self.root.at(names) or self.root
        placed, wanted = {}, set()
        for own, count in payloads.census(events, rule).items():
            if own.lists:
                continue
            found = placed[own.key] = replace(own, names=(*names, *own.names), lists=lists)
            why = problem(found, self.columns, self.lists)
            is_empty = own.type == shapes.NOTHING and not own.misfit
            if not why and (not is_empty or self.takes_lists(found.key)):
                wanted.add(own)
            elif not is_empty and (own.type != shapes.ITEMS or found.key in self.columns):
                self.misfits[replace(found, pointer="", misfit=why)] += count
        arrays = {}
        for key, texts in payloads.extract(events, rule, wanted.__contains__).items():
            found = placed[key]
            if found.key in self.lists:
                items = payloads.items(texts)
                arrays[found.key] = outline(items)
                if len(inner := items.flatten()):
                    payload, shape = payloads.parse(inner.fill_null("null"))
                    batch = pa.record_batch({"payload": payload, "shape": shape})
                    arrays |= self.arrays(batch, found.names, (*lists, len(found.names)))
            else:
                has_lists = any(pa.types.is_list(own.type) for own in wanted if own.key == key)
                arrays[found.key] = self.column(found, texts, has_lists)
        return arrays

    def takes_lists(self, key: Key) -> bool:
        return key in self.lists or pa.types.is_list(self.columns[key].type)

    def column(self, found: Found, texts: pa.Array, has_lists: bool) -> pa.Array:
        column = self.columns[found.key]
        if column.action != "keep":
            values = self.apply(column.action, texts)
        else:
            plain = payloads.without_objects(texts) if has_lists else texts
            self.count(found, shapes.WORDS[shapes.ITEMS], plain.null_count - texts.null_count)
            texts, values = plain, payloads.typed(plain, column.type)
        if column.action in ("keep", *shapes.TIME_RESULTS):
            self.count(found, UNREADABLE, values.null_count - texts.null_count)
        return values

    def count(self, found: Found, why: str, count: int) -> None:
        if count:
            action = self.columns[found.key].action
            self.misfits[Found(found.names, found.lists, "", action, shapes.NOTHING, why)] += count
