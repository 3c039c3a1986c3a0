"""Read the allow-list, and refuse a wrong one with the line at fault.

It is read as YAML nodes, so that a name such as `on` or `007` stays text and keeps its line.
"""

import difflib
import itertools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NoReturn

import yaml

from datadiet.events.rules import (
    ACTIONS,
    DAY_COLUMN,
    FIELDS,
    KEPT_AS,
    AllowList,
    Key,
    Rule,
    TableRules,
    key_of,
    names_an_ip,
    table_name,
)
from datadiet.events.shapes import DEEPEST
from python_udfs.errors import DietError

DEFAULTS, TIME, EDITOR = "__defaults__", "__time__", "__editor__"
MOST_RULES = 200_000
type Entries = dict[str, tuple[str, yaml.Node]]


def load(settings: Mapping[str, Any]) -> AllowList:
    if not settings.get("allowlist_path"):
        raise DietError("Events need an allow-list: set allowlist_path.")
    path = Path(settings["allowlist_path"]).expanduser()
    return Parser(path, settings.get("allow_keep_all") is True).tables()


def refuse_kept_ips(tables: AllowList, is_excused: Callable[[str, Key], bool]) -> None:
    for name, table in tables.items():
        for key, _ in table.root.actions():
            rule = table.root.at(key)
            is_kept_ip = rule and rule.action == "keep" and names_an_ip(rule.name)
            if rule and is_kept_ip and not is_excused(name, key):
                raise DietError(
                    f"{rule.place} would keep an IP address for ever. Use country for its "
                    "place, or hash to tell addresses apart."
                )


def over(defaults: Rule, rule: Rule) -> Rule:
    """Merge at every depth. The table's own entry wins."""
    if defaults.action != FIELDS or rule.action != FIELDS:
        return rule
    merged = {
        name: over(defaults.fields[name], own) if name in defaults.fields else own
        for name, own in rule.fields.items()
    }
    return Rule(rule.name, FIELDS, rule.place, defaults.fields | merged)


class Parser:
    def __init__(self, path: Path, allows_keep_all: bool) -> None:
        self.path, self.allows_keep_all = path, allows_keep_all
        self.steps = itertools.count()

    def place(self, node: yaml.Node, names: Key) -> str:
        return f"{self.path}, line {node.start_mark.line + 1}" + f": {'.'.join(names)}" * any(names)

    def refuse(self, node: yaml.Node, names: Key, problem: str) -> NoReturn:
        raise DietError(f"{self.place(node, names)} {problem}.")

    def tables(self) -> AllowList:
        try:
            document = yaml.compose(self.path.read_bytes(), yaml.SafeLoader)
        except (yaml.YAMLError, RecursionError) as error:
            raise DietError(f"{self.path} is not valid YAML: {error}") from None
        if not isinstance(document, yaml.MappingNode):
            raise DietError(f"{self.path} must map event tables to their fields.")
        tables: AllowList = {}
        for name, node in self.entries(document, ()).values():
            if table_name(name) in tables:
                self.refuse(node, (name,), f"is a duplicate of the table {table_name(name)}")
            tables[table_name(name)] = self.table(name, node)
        if defaults := tables.pop(DEFAULTS, None):
            for table in tables.values():
                table.root = over(defaults.root, table.root)
                table.time = table.time or defaults.time
                table.editor = table.editor or defaults.editor
        return tables

    def table(self, name: str, node: yaml.Node) -> TableRules:
        if not isinstance(node, yaml.MappingNode):
            root = self.rule(node, (name,))
            if root.action != "keep_all" or name.lower() == DEFAULTS:
                self.refuse(node, (name,), f"must list its fields, and cannot be {root.action}")
            return TableRules(root)
        entries = self.entries(node, (name,))
        if DAY_COLUMN in entries:
            self.refuse(
                entries[DAY_COLUMN][1], (name, DAY_COLUMN), "is a column that datadiet adds"
            )
        time, editor = (
            self.key(entries.pop(option)[1], (name, option)) if option in entries else None
            for option in (TIME, EDITOR)
        )
        return TableRules(self.listing(node, (name,), entries), time, editor)

    def key(self, node: yaml.Node, names: Key) -> Key:
        steps = node.value.split(".") if isinstance(node, yaml.ScalarNode) else None
        if isinstance(node, yaml.SequenceNode):
            steps = [step.value for step in node.value]
        if not steps or not all(step and isinstance(step, str) for step in steps):
            self.refuse(node, names, "must name a field, such as event.user_id")
        return key_of(steps)

    def entries(self, node: yaml.Node, names: Key, depth: int = 0) -> Entries:
        """A mapping by lower-case name. A line repeated word for word says nothing new."""
        if not isinstance(node, yaml.MappingNode):
            self.refuse(node, names, "can merge only a mapping")
        if len(names) + depth > DEEPEST:
            self.refuse(node, names[:2], f"is nested more than {DEEPEST} deep")
        merged: Entries = {}
        own: Entries = {}
        for key, value in node.value:
            if next(self.steps) > MOST_RULES:
                self.refuse(node, names, f"takes the list past {MOST_RULES:,} entries")
            if not isinstance(key, yaml.ScalarNode) or not key.value:
                self.refuse(key, names, "has a key that is not a name")
            if key.tag.endswith(":merge"):
                for base in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    merged = self.entries(base, names, depth + 1) | merged
                continue
            name, first = own.setdefault(key.value.lower(), (key.value, value))
            if (name, first.value) != (key.value, value.value):
                problem = f"is a duplicate key, first on line {first.start_mark.line + 1}"
                self.refuse(key, (*names, key.value), problem)
        return merged | own

    def listing(self, node: yaml.Node, names: Key, entries: Entries) -> Rule:
        fields = {key: self.rule(value, (*names, name)) for key, (name, value) in entries.items()}
        return Rule(names[-1], FIELDS, self.place(node, names), fields)

    def rule(self, node: yaml.Node, names: Key) -> Rule:
        if isinstance(node, yaml.MappingNode):
            return self.listing(node, names, self.entries(node, names))
        action = node.value.lower() if isinstance(node, yaml.ScalarNode) else ""
        known = (*ACTIONS, *(f"keep as {kind}" for kind in KEPT_AS))
        if action not in known:
            problem = f"has the unknown action {action!r}" if action else "has no action"
            choices = difflib.get_close_matches(action, known, n=1) or known
            self.refuse(node, names, f"{problem}. Use {' or '.join(choices)}")
        if action == "keep_all" and not self.allows_keep_all:
            problem = "uses keep_all, which also keeps the fields that turn up tomorrow"
            self.refuse(node, names, f"{problem}. List the fields, or set allow_keep_all: true")
        action, _, kept_as = action.partition(" as ")
        return Rule(names[-1], action, self.place(node, names), kept_as=kept_as)
