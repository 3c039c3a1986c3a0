"""What a format's lines look like, and the one reader for all: a pattern, JSON, or both."""

import functools
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from datadiet.inputs.batch_sql import compute
from datadiet.inputs.logs.patterns import Pattern

type Values = dict[str, Any]

# Every request needs one field of each of these.
NEEDED = {
    "the client's address": ("client", "forwarded_for", "forwarded_chain", "real_ip"),
    "the time": ("time", "time_of_day"),
    "the request line or path": ("request", "target", "path", "served_path", "served_target"),
    "the status": ("status",),
}


@dataclass(frozen=True)
class Layout:
    """One way in which a format writes its lines."""

    name: str
    # For each field, the variables or JSON keys (`outer/inner`) that log it. The first that has
    # a value is read.
    spellings: Mapping[str, str]
    pattern: Pattern | None = None
    # The whole line is JSON or, after a pattern, its variable `$json` is.
    is_json: bool = False
    # Values that hold several variables.
    inner: Mapping[str, Pattern] = field(default_factory=dict)
    # Lines are no requests where one of these values does not match its regular expression,
    only: Mapping[str, str] = field(default_factory=dict)
    # and where they do not fit, but match this one.
    messages: str = ""
    # What undoes the format's own escapes in a field.
    decoders: Mapping[str, Callable[[pa.Array], pa.Array]] = field(default_factory=dict)
    # Headers that are left out of a line when the request had none,
    omitted: tuple[str, ...] = ()
    # and those that the server logs only if it is told to.
    optional: tuple[str, ...] = ()
    # What a time without an offset is, unless `log_time_zone` says: UTC by the format's
    # definition, UTC as a guess that the run mentions, or a reason to stop.
    zone: Literal["utc", "guessed", "unknown"] = "unknown"
    # The `strptime` format of the time's variables, joined by spaces, where it is no usual one.
    strptime: str = ""
    has_absolute_urls: bool = False
    # The `#Fields:` line in force, in a format that has them.
    header: str | None = None
    # Values that name a request in fewer bytes than its line has, given its `sequence`.
    identity: tuple[str, ...] = ()
    # A format that the same lines also fit, and that says less about them.
    narrows: str = ""
    how_to_log_agent: str = "Add the User-Agent header to the log's format."

    @cached_property
    def sources(self) -> dict[str, list[str]]:
        """The spellings that a line can have."""
        patterns = [*self.inner.values(), *filter(None, [self.pattern])]
        variables = {name for pattern in patterns for name in pattern.names}
        found = {
            name: [one for one in spellings.split() if self.is_json or one in variables]
            for name, spellings in self.spellings.items()
        }
        return {name: sources for name, sources in found.items() if sources}

    @cached_property
    def wanted(self) -> set[str]:
        names = (name for sources in self.sources.values() for name in sources)
        return {*names, *self.inner, *self.only, *self.identity, "$json"}

    @cached_property
    def keys(self) -> list[str]:
        return sorted(name for name in self.wanted if self.is_json and name[0] not in "$%")

    def split(self, lines: pa.Array) -> dict[str, pa.Array]:
        """A column of text for each variable and key."""
        found = self.pattern.split(lines, self.wanted) if self.pattern else {}
        if self.is_json:
            query = "select coalesce(try(json_extract_string(value, $1)), $2::text[]) from batch"
            pointers = [f"/{key}" for key in self.keys]
            cells = compute(query, found.get("$json", lines), pointers, [None] * len(pointers))
            cells, firsts = cells.flatten(), np.arange(len(lines)) * len(pointers)
            found |= {key: cells.take(firsts + number) for number, key in enumerate(self.keys)}
        for name, pattern in self.inner.items():
            variables = pattern.split(found[name], {*self.wanted, pattern.names[0]})
            if variables[pattern.names[0]].null_count > found[name].null_count:
                fits = pc.or_(variables[pattern.names[0]].is_valid(), found[name].is_null())
                found = {key: pc.if_else(fits, values, None) for key, values in found.items()}
            found = variables | found
        return found

    def peek(self, line: str) -> Values | None:
        """The same for a single line, to which the batch's costs are out of proportion."""
        found: Values | None = self.pattern.peek(line) if self.pattern else {}
        if found is not None and self.is_json:
            entry = parse_json(found.get("$json", line))
            if entry is None:
                return None
            found |= {key: entry[key] for key in entry.keys() & self.wanted}
        for name, pattern in self.inner.items():
            if found and name in found:
                variables = pattern.peek(str(found[name]))
                found = variables and variables | found
        return found

    def lacks(self, values: Values) -> str | None:
        """The first of the needed fields that a line has no value for."""
        for need, fields in NEEDED.items():
            if not any(one in values for name in fields for one in self.sources.get(name, [])):
                return need
        return None

    def is_message(self, line: str) -> bool:
        values = self.peek(line) or (self.only and self.pattern and self.pattern.peek(line))
        if not values:
            return bool(self.messages and re.search(self.messages, line))
        rules = self.only.items()
        return any(key in values and not re.search(rule, str(values[key])) for key, rule in rules)

    def fits(self, line: str) -> bool:
        values = self.peek(line)
        return values is not None and not self.lacks(values)

    def values_of(self, name: str, sample: Sequence[Values]) -> list[str]:
        """A field's value in each of some lines that has one."""
        found = ([values.get(one) for one in self.sources.get(name, [])] for values in sample)
        given = ([value for value in some if value not in (None, "", "-")] for some in found)
        return [str(some[0]) for some in given if some]


@functools.lru_cache(maxsize=1)
def parse_json(text: str) -> Values | None:
    """An object's values by their keys, as `outer/inner`. Several formats ask for the same line."""
    try:
        return dict(flattened(json.loads(text))) if text.startswith("{") else None
    except ValueError, RecursionError:
        return None


def flattened(value: Any, path: str = "") -> list[tuple[str, Any]]:
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return [pair for key, inner in items for pair in flattened(inner, f"{path}/{key}")]
    return (
        [] if value is None else [(path[1:], str(value).lower() if type(value) is bool else value)]
    )
