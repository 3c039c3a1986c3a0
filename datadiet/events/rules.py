"""What the allow-list says about one event table, as a tree of rules."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

ACTIONS = ("keep", "keep_all", "hash", "country", "os_family", "edit_count_bucket")
# The action of a rule that lists fields of its own.
FIELDS = "a list of fields"
TIME_FIELDS = [("dt",), ("meta", "dt")]
IP_FIELDS = [("ip",), ("client_ip",), ("clientip",), ("http", "client_ip"), ("meta", "client_ip")]
# The one column that every retained table has.
DAY_COLUMN = "period_start"

# The way to a field, in lower case.
type Key = tuple[str, ...]


def key_of(names: Iterable[str]) -> Key:
    return tuple(name.lower() for name in names)


def plain_name(name: str) -> str:
    """A name as Hive spells it, which is also safe for a folder."""
    return re.sub(r"\W|^\d", "_", name.lower())


def table_name(name: str) -> str:
    """Unlike Hive's spelling, it keeps a leading digit."""
    return re.sub(r"\W", "_", name.lower())


@dataclass(eq=False)
class Rule:
    name: str
    action: str
    place: str = ""
    fields: dict[str, Rule] = field(default_factory=dict)

    @classmethod
    def keeping(cls, keys: Iterable[Key]) -> Rule:
        root = cls("", FIELDS)
        for key in keys:
            rule = root
            for name in key[:-1]:
                rule = rule.fields.setdefault(name, cls(name, FIELDS))
            rule.fields[key[-1]] = cls(key[-1], "keep")
        return root

    @cached_property
    def by_spelling(self) -> dict[str, Rule]:
        return {plain_name(name): rule for name, rule in self.fields.items()} | self.fields

    def child(self, name: str) -> Rule | None:
        """Below `keep_all`, every field has a rule, which has no place in the file."""
        if self.action == "keep_all":
            return Rule(name, "keep_all") if name else None
        return self.by_spelling.get(name.lower())

    def action_at(self, key: Key) -> str | None:
        """What may be done with the value at the end of `key`, if it is listed."""
        if not key:
            return {"keep_all": "keep", FIELDS: None}.get(self.action, self.action)
        child = self.child(key[0])
        return child.action_at(key[1:]) if child else None

    def actions(self, key: Key = ()) -> Iterator[tuple[Key, str]]:
        if self.action != FIELDS:
            yield key, self.action
        for name, rule in self.fields.items():
            yield from rule.actions((*key, name))

    def keys_with(self, action: str) -> list[Key]:
        return [key for key, found in self.actions() if found == action]


@dataclass
class TableRules:
    root: Rule
    time: Key | None = None
    editor: Key | None = None


type AllowList = dict[str, TableRules]
