"""Check what the user asks to forget, and find what must go with it."""

from collections.abc import Iterator, Sequence

import pyarrow.compute as pc
import pyarrow.dataset

from datadiet.store.forgotten import ANY_PAGE, HIDDEN, HIDDEN_WITH, NOT_PAGES, PAGE, Forgotten
from datadiet.store.sightings import Stored, fields_by_column
from python_udfs.errors import DietError

# The marts' own words for what they count. They name nobody, and the gate goes by them.
OWN_WORDS = {"access_method", "agent_type", "category", "edit_count_bucket", "event_table", "field"}
OWN_WORDS |= {"outcome", "reason", "referer_class", "request_kind", "status_class", "verdict"}
NAMES_NOBODY = frozenset({HIDDEN, "Unknown", "-"})

type Value = tuple[str, str | None, str]  # A field, its class, and a text.


def known_fields(tables: Sequence[Stored]) -> dict[str, str | None]:
    """Each field that can be forgotten in, with its class."""
    fields: dict[str, str | None] = {}
    for stored in tables:
        for names in fields_by_column(stored, Forgotten()):
            for name in {names[-1].lower(), ".".join(names).lower()}:
                fields[name] = fields.get(name) or stored.kinds.get(name)
    return {name: kind for name, kind in fields.items() if not (kind and name in OWN_WORDS)}


def requested(
    tables: Sequence[Stored], pages: Sequence[str], values: Sequence[tuple[str, str]]
) -> Iterator[Value]:
    fields = known_fields(tables)
    for name, text in [*((ANY_PAGE, page) for page in pages), *values]:
        if text == HIDDEN:
            raise DietError(f"{HIDDEN} is what a hidden value reads, and cannot be forgotten.")
        if name == ANY_PAGE or (fields.get(name) == PAGE and name not in NOT_PAGES):
            yield ANY_PAGE, PAGE, text
        elif name in fields:
            yield name, fields[name], text
            yield from going_with(tables, fields, name, text)
        else:
            names = ", ".join(sorted(fields))
            raise DietError(f"no value of {name!r} can be forgotten. The fields are: {names}.")


def going_with(
    tables: Sequence[Stored], fields: dict[str, str | None], name: str, text: str
) -> Iterator[Value]:
    """A row shows by itself which children to hide. But where a table has a child without its
    parent, as a country's code without its name, the child's values are forgotten themselves."""
    if name == "project" and "project_family" in fields:
        yield "project_family", fields["project_family"], text
    for child, parents in HIDDEN_WITH.items():
        having = [stored for stored in tables if child in stored.kinds]
        # A continent has other countries too.
        if name in parents and child != "continent" and any(name not in t.kinds for t in having):
            seen = {v for t in having if name in t.kinds for v in beside(t, name, text, child)}
            yield from ((child, fields[child], value) for value in sorted(seen - NAMES_NOBODY))


def beside(stored: Stored, name: str, text: str, child: str) -> list[str]:
    paths = [stored.table.schema_file, *(file.path for file in stored.table.files)]
    rows = pyarrow.dataset.dataset(paths).to_table([child], pc.field(name) == text)
    return list(pc.unique(rows[child]).drop_null().to_pylist())
