"""The pages and values that `datadiet forget` has hidden, and how rows are kept clear of them.

The home's state holds only salted digests. They stay inside a SQL function, so that no query, and
so nothing in `target/` or `logs/`, holds a digest or the salt.
"""

import hashlib
import re
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from python_udfs.functions.distinct import map_distinct

STATE_KEY = "forgotten"
FUNCTION = "forgotten_in"
HIDDEN = "Redacted"
PAGE = "page"
# In place of a field: every column of the class `page`, for one page or for all below a folder.
ANY_PAGE, ANY_BELOW = "(page)", "(folder)"
# These have the class of a page, since they describe the view, and hold none.
NOT_PAGES = ("referer_name", "campaign")

COUNTRY = ("continent", "country", "country_code")
# Each column of a fingerprint, and the columns whose forgotten values hide it too. A continent
# goes with its country, as it does for a protected one, whose public rows must not change.
HIDDEN_WITH: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(COUNTRY, COUNTRY),
    "subdivision": COUNTRY,
    "city": (*COUNTRY, "subdivision"),
    "os_family": (),
    "os_major": ("os_family",),
    "os_minor": ("os_family", "os_major"),
    "browser_family": (),
    "browser_major": ("browser_family",),
    "device_family": (),
    "app_version": (),
    "zero_carrier": (),
}
URL = re.compile(r"(?:https?://[^/?#]*|(?=/))([^?#]*)", re.IGNORECASE)
FOLDER_PAGE = re.compile(r"/+(\*|(index|default)\.(s?html?|php|aspx?))?$", re.IGNORECASE)

type Kinds = Mapping[str, str | None]  # Each column's class, by its name.


def plain_page(text: str) -> str:
    """The same for /a, /a/, /a/index.html, /a/* and https://example.org/a?b."""
    if found := URL.match(text):
        return FOLDER_PAGE.sub("", unquote(found[1])) or "/"
    return text


def folders_of(page: str) -> Iterator[str]:
    while page.startswith("/"):
        yield page
        page = page.rpartition("/")[0]


def text_kinds(kinds: Kinds, schema: pa.Schema) -> Kinds:
    return {c.name: kinds.get(c.name) for c in schema if pa.types.is_string(c.type)}


def summed(kinds: Kinds, schema: pa.Schema) -> dict[str, pa.DataType]:
    """The measures to add up. A share cannot be, so the rows of a table with one stay apart."""
    measures = {c.name: c.type for c in schema if kinds.get(c.name) == "measure"}
    return measures if all(map(pa.types.is_integer, measures.values())) else {}


@dataclass(frozen=True)
class Forgotten:
    salt: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)
    digests: dict[str, list[str]] = field(default_factory=dict, repr=False)  # with their fields
    kinds: dict[str, str | None] = field(default_factory=dict)  # The class of each such field.

    @classmethod
    def of(cls, state: Mapping[str, Any]) -> Forgotten:
        return cls(**state.get(STATE_KEY, {}))

    def __bool__(self) -> bool:
        return bool(self.digests)

    @property
    def has_pages(self) -> bool:
        return ANY_PAGE in self.kinds or ANY_BELOW in self.kinds

    def digest(self, text: str) -> str:
        return hashlib.sha256(f"{self.salt}{text}".encode()).hexdigest()

    def with_value(self, name: str, kind: str | None, value: str) -> Forgotten:
        if name == ANY_PAGE:
            name, value = ANY_BELOW if value.endswith("/*") else ANY_PAGE, plain_page(value)
        digest = self.digest(value)
        fields = sorted({name, *self.digests.get(digest, [])})
        return Forgotten(self.salt, self.digests | {digest: fields}, self.kinds | {name: kind})

    def fields_of(self, text: str) -> set[str]:
        """The fields in which a text is forgotten."""
        found = set(self.digests.get(self.digest(text), ()))
        page = plain_page(text)
        if (page != text and ANY_PAGE in self.digests.get(self.digest(page), ())) or (
            ANY_BELOW in self.kinds
            and any(ANY_BELOW in self.digests.get(self.digest(f), ()) for f in folders_of(page))
        ):
            found.add(ANY_PAGE)
        return found

    def function(self, values: pa.Array) -> pa.Array:
        """`forgotten_in(text)` in SQL: those fields, each between commas."""
        return map_distinct(values, lambda text: f",{','.join(self.fields_of(text))},", pa.string())

    def fields_for(self, name: str, kind: str | None) -> list[str]:
        """The fields whose forgotten values a column must not show.

        A place or software under a name of the user's own could be any field of its class.
        """
        if kind == PAGE and name not in NOT_PAGES:
            return [ANY_PAGE] if self.has_pages else []
        by_class = kind in ("place", "software") and name not in HIDDEN_WITH
        return [f for f, its in self.kinds.items() if f == name or (by_class and its == kind)]

    def conditions(self, kinds: Kinds) -> dict[str, str]:
        """For each column that may have to be hidden, the SQL that says in which rows."""
        own = {
            name: [
                f"contains({FUNCTION}(cast({name} as string)), ',{forgotten},')"
                for forgotten in self.fields_for(name, kind)
            ]
            for name, kind in kinds.items()
            if kind not in ("measure", "period")
        }
        tests = {
            name: [t for n in sorted({name, *HIDDEN_WITH.get(name, ())}) for t in own.get(n, [])]
            for name in own
        }
        return {name: " or ".join(some) for name, some in tests.items() if some}

    def expressions(self, kinds: Kinds) -> dict[str, str]:
        """Each column as SQL that shows no forgotten value."""
        hidden = self.conditions(kinds)
        return {n: f"if({hidden[n]}, '{HIDDEN}', {n})" if n in hidden else n for n in kinds}

    def rows(self, query: str, kinds: Kinds, schema: pa.Schema) -> str:
        """A lasting table's query, with forgotten values hidden and equal rows added up."""
        texts = text_kinds(kinds, schema)
        if not self.conditions(texts):
            return query
        shown = self.expressions(texts)
        columns = ", ".join(f"{shown.get(name, name)} as {name}" for name in schema.names)
        hidden = f"select {columns} from (\n{query}\n) as unhidden_rows"
        if not (measures := summed(kinds, schema)):
            return hidden
        sums = {
            name: f"cast(sum({name}) as {'bigint' if kind == pa.int64() else 'int'}) as {name}"
            for name, kind in measures.items()
        }
        columns = ", ".join(sums.get(name, name) for name in schema.names)
        return f"select {columns} from ({hidden}) as hidden_rows group by all"

    def hide(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        """The same for an event table, whose columns have no class: any text may be a page."""
        if not self:
            return rows
        columns = [self.hide_values(rows[name], (name,)) for name in rows.schema.names]
        return pa.RecordBatch.from_arrays(columns, schema=rows.schema)

    def event_fields_for(self, names: tuple[str, ...], kind: pa.DataType) -> set[str]:
        named = {names[-1].lower(), ".".join(names).lower()} & self.kinds.keys()
        if pa.types.is_string(kind):
            return named | ({ANY_PAGE} if self.has_pages else set())
        return named if pa.types.is_integer(kind) else set()

    def hide_values(self, values: pa.Array, names: tuple[str, ...]) -> pa.Array:
        """A forgotten whole number, such as a kept id, becomes NULL."""
        kind = values.type
        if pa.types.is_struct(kind):
            parts = [self.hide_values(values.field(f.name), (*names, f.name)) for f in kind]
            return pa.StructArray.from_arrays(parts, fields=list(kind), mask=values.is_null())
        if pa.types.is_list(kind):
            items, offsets = self.hide_values(values.values, names), values.offsets.to_numpy()
            return pa.ListArray.from_arrays(pa.array(offsets), items, kind, mask=values.is_null())
        if not (fields := self.event_fields_for(names, kind)):
            return values
        texts = values.cast(pa.string())
        is_hit = map_distinct(texts, lambda text: bool(fields & self.fields_of(text)), pa.bool_())
        return pc.if_else(
            is_hit, pa.scalar(HIDDEN if pa.types.is_string(kind) else None, kind), values
        )

    def hide_columns(self, names: list[str], kinds: Kinds) -> list[str]:
        """For a test that compares lasting rows with those behind them: see `hide_forgotten`."""
        shown = self.expressions({name: kinds[name] for name in names if name in kinds})
        return [shown.get(name, name) for name in names]
