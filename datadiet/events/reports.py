"""What a run says of the values that it did not keep as they came."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from datadiet.events import shapes, values
from datadiet.events.columns import Columns
from datadiet.events.drift import Census, is_most
from datadiet.events.rules import Key, Rule, names_an_ip
from datadiet.events.shapes import MOST_NAMED, Found

MOST_FIELDS = 20


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def lines_to_add(table: str, names: Key, inner: Counter[str]) -> str:
    way = [f"{'  ' * depth}{name}:" for depth, name in enumerate((table, *names))]
    chosen = sorted(inner, key=lambda name: (-inner[name], name))[:MOST_NAMED]
    own = [f"{'  ' * len(way)}{n}: {'country' if names_an_ip(n) else 'keep'}" for n in chosen]
    return "".join(f"\n    {line}" for line in way + own)


def misfit(table: str, root: Rule, columns: Columns, fields: Counter[Found]) -> str:
    """`fields` are the misfits of one field."""
    found = min(fields, key=lambda field: (-fields[field], field.misfit, field.names))
    rule = root.at(found.key)
    place = (rule and rule.place) or ".".join((table, *found.names))
    whats = sorted({field.misfit for field in fields})
    holds = f"holds {' or '.join(whats)} in {counted(fields.total(), 'event')}. It is NULL there."
    if found.type != shapes.NOTHING and found.key in columns:
        return (
            f"{place} is retained as {shapes.in_words(columns[found.key].type)}, but {holds} "
            "To have such values too, list it as `keep as text` or `keep as number`."
        )
    inner: Counter[str] = Counter()
    for field, count in fields.items():
        inner.update(dict.fromkeys(field.inner_names, count))
    advice = f" List the keys that you need:{lines_to_add(table, found.names, inner)}"
    return f"{place} is listed as {found.action}, but {holds}{advice * bool(inner)}"


def misfits(table: str, root: Rule, columns: Columns, found: Counter[Found]) -> Iterator[str]:
    by_key: dict[Key, Counter[Found]] = defaultdict(Counter)
    for field, count in found.items():
        if field.misfit != values.NO_COLUMN:
            by_key[field.key][field] = count
    keys = sorted(by_key, key=lambda key: (-by_key[key].total(), key))
    yield from (misfit(table, root, columns, by_key[key]) for key in keys[:MOST_FIELDS])
    if more := keys[MOST_FIELDS:]:
        yield f"{table}: values that do not fit are NULL in {counted(len(more), 'more field')}."
    if dropped := found.total() - sum(fields.total() for fields in by_key.values()):
        yield (
            f"{table}: dropped {counted(dropped, 'value')}, as their name is taken by a column of "
            "another kind, or keep_all covers more keys than a table has room for."
        )


def wrong_rules(root: Rule, census: Census, known: list[str]) -> list[str]:
    """An action that misses most of a day's events is a mistake in the list, and no odd event."""
    wrong: Counter[Key] = Counter()
    right: Counter[Key] = Counter()
    for field, count in census.items():
        # Format 1 kept these two, so a list that still asks for them must not fail each run.
        if field.misfit not in ("", shapes.AN_IP, shapes.WORDS[shapes.ITEMS]):
            wrong[field.key] += count
        for n in range(len(field.key) + 1) if not field.misfit else []:
            right[field.key[:n]] += count
    rules = (root.at(key) for key in sorted(wrong) if is_most(wrong[key], wrong[key] + right[key]))
    problems = (
        f"{rule.place} is listed as {rule.action}, which does not fit most of a day's events. "
        "They are retained with NULL there, and mending the list fills that in."
        for rule in rules
        if rule and rule.place and rule.action != "keep_all"
    )
    return [problem for problem in problems if problem not in known]


def widenings(table: str, old: Columns, new: Columns) -> Iterator[str]:
    for key in (key for key in old if old[key].type != new[key].type):
        was, now = (shapes.in_words(columns[key].type) for columns in (old, new))
        yield f"{table}.{'.'.join(new[key].names)} has widened from {was} to {now}."


def redactions(table: str, counts: Counter[Key]) -> Iterator[str]:
    if counts:
        fields = ", ".join(f"{'.'.join(names)} {n:,}" for names, n in sorted(counts.items()))
        yield f"{table}: texts whose e-mail address or own IP now reads Redacted: {fields}."
