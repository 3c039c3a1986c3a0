"""Look for forgotten values and days in the stored files, for the dry run and for the gate."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datadiet.store.forgotten import Forgotten, text_kinds
from datadiet.store.home import ZONES, Home
from datadiet.store.tables import Part, Table

DAYS_KEY = "forgotten_days"
LASTING = ("public", "retained")


class Stored(NamedTuple):
    """A table on disk, with what the last run that had its model knew of it."""

    zone: str
    name: str
    table: Table
    record: dict[str, Any]

    def __str__(self) -> str:
        return f"{self.zone}/{self.name}"

    @property
    def kinds(self) -> dict[str, str | None]:
        """Empty for an event table, whose columns have no class."""
        return dict(self.record.get("kinds", {}))

    @property
    def schema(self) -> pa.Schema:
        return self.table.schema

    def parts_of(self, days: list[str]) -> set[Part]:
        """A month is named by its first day, and is no part of it."""
        is_monthly = self.record.get("period") == "month"
        return {p for p in self.table.parts if p.period[:10] in days and not is_monthly}


class Sighting(NamedTuple):
    path: Path
    column: str
    row_count: int
    is_forgotten_here: bool  # Otherwise the text is forgotten only in another field.


def stored_tables(home: Home, zones: tuple[str, ...] = LASTING) -> list[Stored]:
    records = home.state.get("tables", {})
    return [
        Stored(zone, name, home.table(zone, name), records.get(name, {}))
        for zone in zones
        for name in home.table_names(zone)
    ]


def leaves(
    values: pa.Array, names: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], pa.Array]]:
    if pa.types.is_struct(values.type):
        for field, inner in zip(values.type, values.flatten(), strict=True):
            yield from leaves(inner, (*names, field.name))
    elif pa.types.is_list(values.type):
        yield from leaves(values.flatten(), names)
    else:
        yield names, values


def fields_by_column(stored: Stored, forgotten: Forgotten) -> dict[tuple[str, ...], set[str]]:
    """Each column that can be forgotten in, and the fields whose values it must not show."""
    columns, kinds = dict(leaves(pa.nulls(0, pa.struct(stored.schema)))), stored.kinds
    if kinds:
        texts = text_kinds(kinds, stored.schema)
        return {(name,): set(forgotten.fields_for(name, kind)) for name, kind in texts.items()}
    return {
        names: forgotten.event_fields_for(names, values.type)
        for names, values in columns.items()
        if pa.types.is_string(values.type) or pa.types.is_integer(values.type)
    }


def sightings(stored: Stored, forgotten: Forgotten, anywhere: bool = False) -> Iterator[Sighting]:
    """With `anywhere`, columns of other fields are searched too."""
    wanted = {
        n: some for n, some in fields_by_column(stored, forgotten).items() if some or anywhere
    }
    fields_of = functools.lru_cache(maxsize=2**18)(forgotten.fields_of)
    for file in stored.table.files if wanted else []:
        with pq.ParquetFile(file.path) as opened:
            for rows in opened.iter_batches(columns=sorted({names[0] for names in wanted})):
                for names, values in leaves(rows.to_struct_array()):
                    if names not in wanted:
                        continue
                    texts, counts = pc.value_counts(values.drop_null().cast("string")).flatten()
                    for text, count in zip(texts.to_pylist(), counts.to_pylist(), strict=True):
                        if fields := fields_of(text):
                            yield Sighting(
                                file.path, ".".join(names), count, bool(fields & wanted[names])
                            )


def offences(home: Home) -> list[str]:
    """What `forget` removed and is there again, as after a restore of single files."""
    forgotten, days = Forgotten.of(home.state), home.state.get(DAYS_KEY, [])
    values = {
        f"{stored}.{seen.column} shows a forgotten value"
        for stored in (stored_tables(home) if forgotten else [])
        for seen in sightings(stored, forgotten)
        if seen.is_forgotten_here
    }
    held = {
        f"{stored} holds the forgotten day {part.period[:10]}"
        for stored in (stored_tables(home, tuple(ZONES)) if days else [])
        for part in stored.parts_of(days) - stored.table.empty
    }
    return sorted(values | held)
