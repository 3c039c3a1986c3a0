"""Work out a table's columns from those it has and the shapes of its new events."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import pyarrow.compute as pc

from datadiet.events import shapes
from datadiet.events.columns import Column, Columns
from datadiet.events.raw import Piece
from datadiet.events.rules import DAY_COLUMN, AllowList, Key, Rule
from datadiet.events.shapes import Found
from python_udfs.errors import DietError

type Census = Counter[Found]
# Fewer misfits than this, in a field that its action has fitted before, are not a new schema.
FEWEST_TO_STOP = 100
MOST_NAMED = 10


def too_wide(table: str) -> DietError:
    return DietError(
        f"The table {table} would have over {shapes.MOST_COLUMNS:,} columns. If keep_all covers "
        "an object whose keys keep changing, list the keys that you need."
    )


def survey(allowlist: AllowList, piece: Piece) -> dict[str, Census]:
    """How many events of each table have each listed field, by its spelling and type."""
    found: dict[str, Census] = defaultdict(Counter)
    for table, events in piece.batches("shape"):
        for row in pc.value_counts(events["shape"]).to_pylist():
            for field in shapes.listed_fields(row["values"], allowlist[table].root):
                found[table][field] += row["counts"]
        if len({field.key for field in found[table]}) > shapes.MOST_COLUMNS:
            raise too_wide(table)
    return dict(found)


def misfits(census: Census, held: Columns) -> Iterator[str]:
    """Stop where an action does not fit its field, and tell of the odd value that it does not.

    Anyone can send an event, so a few of the wrong type must not hold up the rest.
    """
    for key in sorted({field.key for field in census if field.misfit}):
        here = {field: n for field, n in census.items() if field.key[: len(key)] == key}
        wrong = Counter(
            {field: n for field, n in here.items() if field.misfit and field.key == key}
        )
        (field, _), count = wrong.most_common(1)[0], wrong.total()
        by_key: Counter[Key] = Counter()
        for other in here.keys() - wrong.keys():
            by_key[other.key] += here[other]
        problem = (
            f"{field.place} is listed as {field.action}, but holds {field.misfit} in "
            f"{count:,} event{'s' * (count != 1)}."
        )
        has_fitted = any(column[: len(key)] == key for column in held)
        if count >= max([FEWEST_TO_STOP * has_fitted, *by_key.values()]):
            raise DietError(
                problem + " List its fields one by one." * (field.misfit == "an object")
            )
        yield f"{problem} It is NULL there."


def grown(table: str, held: Columns, census: Census, notes: list[str]) -> dict[Key, Column]:
    """Columns are only ever added or widened."""
    notes += misfits(census, held)
    columns = dict(held)
    objects = {key[:n] for key in held for n in range(len(key))}
    for field in sorted(census, key=lambda field: (-len(field.key), field.names)):
        key = field.key
        if field.misfit or field.type == shapes.NOTHING:
            continue
        if (
            key in objects
            or key[0] == DAY_COLUMN
            or any(key[:n] in columns for n in range(len(key)))
        ):
            notes.append(
                f"{table}: dropped {census[field]:,} values below keep_all, as their name is "
                "taken by a column of another kind."
            )
            continue
        data_type = field.type if field.action == "keep" else shapes.TEXT
        old = columns.get(key, Column(field.names, field.action, data_type))
        columns[key] = Column(old.names, old.action, shapes.widen(old.type, data_type))
        objects |= {key[:n] for n in range(len(key))}
    if len(columns) > shapes.MOST_COLUMNS:
        raise too_wide(table)
    return columns


def unseen(table: str, root: Rule, columns: Columns) -> Iterator[str]:
    """A misspelt field would be dropped without a word, until its raw events are gone."""
    seen = {key[:n] for key in columns for n in range(len(key) + 1)}
    if keys := [key for key, _ in root.actions() if key and key not in seen]:
        names = ", ".join(".".join(key) for key in keys[:MOST_NAMED])
        more = f" and {len(keys) - MOST_NAMED:,} more" * (len(keys) > MOST_NAMED)
        is_dotted = any("." in name for key in keys for name in key)
        hint = " A name with a dot is one name: indent a nested field." * is_dotted
        yield f"{table}: listed, but in no event so far: {names}{more}.{hint}"
