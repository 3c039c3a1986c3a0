"""What the allow-list says about one event table, as a tree of rules."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

ACTIONS = ("keep", "keep_all", "hash", "country", "os_family", "edit_count_bucket", "hour", "day")
# What may follow `keep as`, to widen a column without waiting for events that call for it.
KEPT_AS = ("text", "number")
# The action of a rule that lists fields of its own.
FIELDS = "a list of fields"
# The action of a field that datadiet reads for itself, and does not keep.
READ = "read"
TIME_FIELDS = [("dt",), ("meta", "dt")]
IP_FIELDS = [("ip",), ("client_ip",), ("clientip",), ("http", "client_ip"), ("meta", "client_ip")]
# The names of fields that hold the sender's address, in any letter case.
IP_NAME = (
    r'(?:[^"]*\.)?(?:http[-_])?(?:(?:x|cf|true)[-_])?(?:'
    r"(?:(?:client|remote|user|visitor|source|src|real|connecting)[-_ ]?)?"
    r"ip(?:v[46]|[-_ ]?addr(?:ess)?)?|remote[-_ ]?addr(?:ess)?|x?[-_]?forwarded[-_]?for|xff)"
)
# The one column that every retained table has.
DAY_COLUMN = "period_start"

# The way to a field, in lower case.
type Key = tuple[str, ...]


def key_of(names: Iterable[str]) -> Key:
    return tuple(name.lower() for name in names)


def names_an_ip(name: str) -> bool:
    return bool(re.fullmatch(IP_NAME, name, re.IGNORECASE))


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
    kept_as: str = ""

    @classmethod
    def reading(cls, keys: Iterable[Key]) -> Rule:
        root = cls("", FIELDS)
        for key in keys:
            rule = root
            for name in key[:-1]:
                rule = rule.fields.setdefault(name, cls(name, FIELDS))
            rule.fields[key[-1]] = cls(key[-1], READ)
        return root

    @cached_property
    def by_spelling(self) -> dict[str, Rule]:
        return {plain_name(name): rule for name, rule in self.fields.items()} | self.fields

    def child(self, name: str) -> Rule | None:
        """Below `keep_all`, every field has a rule, which has no place in the file."""
        if self.action == "keep_all":
            return Rule(name, "keep_all") if name else None
        return self.by_spelling.get(name.lower())

    def at(self, key: Key) -> Rule | None:
        if not key:
            return self
        child = self.child(key[0])
        return child.at(key[1:]) if child else None

    def action_at(self, key: Key) -> str | None:
        """What may be done with the value at the end of `key`, if it is listed."""
        rule = self.at(key)
        return {"keep_all": "keep", FIELDS: None}.get(rule.action, rule.action) if rule else None

    def actions(self, key: Key = ()) -> Iterator[tuple[Key, str]]:
        """Each listed field, with its action as the list spells it."""
        if self.action != FIELDS:
            yield key, f"{self.action} as {self.kept_as}" if self.kept_as else self.action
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
