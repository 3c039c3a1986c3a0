"""Hold the retained files to the allow-list, to the raw events and to the accounting."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datadiet.events import personal, raw, retained, shapes
from datadiet.events.columns import Columns, flatten, nest, texts_in
from datadiet.events.redaction import OwnIps
from datadiet.events.retained import MapPieces, RetainedTable, is_older
from datadiet.events.rules import DAY_COLUMN, AllowList, Rule, key_of
from datadiet.events.values import Reading
from datadiet.store import files, periods
from datadiet.store.home import Home
from datadiet.store.tables import File, Part, count_periods

# What shows that a value has not been through its action.
RAW_SIGNS = {
    "hash": r"[^0-9A-F]|^.{0,63}$|^.{65}",
    "country": r"\d\.\d|:",
    "os_family": r"/\d+\.|\(",
    "edit_count_bucket": r"^[-+\s]*[\d.]+\s*$",
}


def is_raw(values: pa.Array, action: str) -> bool:
    if action in shapes.TIME_RESULTS:
        is_time = pa.types.is_timestamp(values.type) or values.type == shapes.DATE
        return not is_time or not pc.floor_temporal(values, unit=action).equals(values)
    if values.type not in (pa.string(), pa.large_string()):
        return True
    distinct = values if action == "hash" else pc.unique(values)
    odd = distinct.filter(pc.match_substring_regex(distinct, RAW_SIGNS[action]))
    return pc.not_equal(odd, personal.HIDDEN).true_count > 0


def newer_offences(rows: pa.RecordBatch, table: str, root: Rule) -> Iterator[str]:
    """Against the rules that format 1 did not have."""
    arrays, columns = flatten(rows), retained.columns_of(rows.schema, {})
    for key, column in columns.items():
        is_kept = root.action_at(key) in ("keep", None) and arrays[key].null_count < len(
            arrays[key]
        )
        if is_kept and (why := retained.is_outdated(root, column)):
            yield f"{table}: {why}"
    for names, texts, _ in texts_in(rows):
        if root.action_at(key_of(names)) == "keep" and personal.has_email(texts).true_count:
            yield f"{table}: {retained.spelt(columns[key_of(names)])} holds e-mail addresses"


def row_offences(
    rows: pa.RecordBatch, table: str, root: Rule, is_old: bool = False
) -> Iterator[str]:
    arrays = flatten(rows)
    for key, column in retained.columns_of(rows.schema, {}).items():
        action, name = root.action_at(key), f"{table}.{retained.spelt(column)}"
        if action is None and not any(root.action_at(key[:n]) == "keep" for n in column.lists):
            yield f"{name} is not listed"
        elif action not in ("keep", None) and is_raw(arrays[key], action):
            yield f"{name} holds values that {action} does not give"
    if not is_old:
        yield from newer_offences(rows, table, root)


def ip_offences(table: str, own_ips: OwnIps) -> Iterator[str]:
    for names in sorted({names for names, _ in own_ips.offenders()}):
        yield f"{table}: {'.'.join(names)} holds the event's own IP address"


def batches(file: File) -> Iterator[tuple[Part | None, pa.RecordBatch]]:
    """The part is None for rows that the table's list of parts does not know of."""
    runs = file.runs[::-1]
    with pq.ParquetFile(file.path) as opened:
        yield None, pa.RecordBatch.from_pylist([], opened.schema_arrow)
        for rows in opened.iter_batches():
            while len(rows) and runs:
                part, count = runs.pop()
                yield part, rows[:count]
                runs += [(part, count - len(rows))] * (count > len(rows))
                rows = rows[count:]
            if len(rows):
                yield None, rows


@dataclass
class Findings:
    """Of one file. `own_ips` has the texts like an address, of each part with raw events left."""

    offences: set[str] = field(default_factory=set)
    own_ips: dict[Part, OwnIps] = field(default_factory=dict)


@dataclass(frozen=True)
class Inspection:
    """With `older`, it finds what format 1 made and today's rules would not keep, and no more."""

    table: str
    root: Rule
    columns: Columns
    raw_parts: Collection[Part]
    older: bool = False

    def of_file(self, file: File) -> Findings:
        found = Findings()
        for part, rows in batches(file):
            is_old = part is not None and is_older(part)
            if not self.older:
                found.offences.update(row_offences(rows, self.table, self.root, is_old))
            elif is_old:
                found.offences.update(newer_offences(rows, self.table, self.root))
            source = part and Part(part.period, part.number)
            if source and source in self.raw_parts and is_old == self.older:
                found.own_ips.setdefault(source, OwnIps(self.root)).add_retained(rows)
        return found

    def of_raw(self, piece: raw.Piece) -> Findings:
        found = Findings()
        kept = {key: column for key, column in self.columns.items() if column.action == "keep"}
        reading = Reading(self.root, kept, lambda _, texts: texts)
        for part, _, events in piece.batches("payload", "shape"):
            arrays = reading.arrays(events) | {(DAY_COLUMN,): raw.days(part, len(events))}
            found.own_ips.setdefault(part, OwnIps(self.root)).add_raw(nest(arrays, kept), events)
        return found


def inspect(
    held: RetainedTable, root: Rule, map_pieces: MapPieces, older: bool = False
) -> Findings:
    home, listed = held.home, {file.path: file for file in held.table.files}
    inspection = Inspection(held.name, root, held.columns, raw.stored(home).parts, older)
    every = [listed.get(path, File(path, [])) for path in files.parquet_files(held.table.folder)]
    chosen = [file for file in every if not older or any(map(is_older, file.parts))]
    total = Findings(own_ips=defaultdict(partial(OwnIps, root)))

    def add(results: list[Findings]) -> None:
        for found in results:
            total.offences |= found.offences
            for part, own_ips in found.own_ips.items():
                total.own_ips[part].add(own_ips)

    add(map_pieces(chosen, inspection.of_file))
    if doubted := {part: [held.name] for part, some in total.own_ips.items() if some.surplus}:
        add(map_pieces(raw.pieces(home, doubted), inspection.of_raw))
    for own_ips in total.own_ips.values():
        total.offences.update(ip_offences(held.name, own_ips))
    return total


def unaccounted(held: RetainedTable) -> set[Part]:
    """Format 1 dropped a day's accounting after a restore, and then retained the day again."""
    counted = {part[:2] for part in raw.accounting(held.home).parts}
    return {part for part in held.table.parts if is_older(part) and part[:2] not in counted}


def count_offences(held: RetainedTable, accounted: Counter[tuple[Part, str]]) -> Iterator[str]:
    """A day retains no more events than were counted, and none fewer than its parts were made
    from. Its other events came while the table was not listed."""
    rows: Counter[str | None] = Counter()
    for path in files.parquet_files(held.table.folder):
        rows.update(count_periods(path))
    excused = unaccounted(held)
    for part, count in held.table.row_counts().items():
        rows[part.period] -= count * (part in excused)
    made = {part[:2] for part in held.table.parts}
    most: Counter[str | None] = Counter()
    least: Counter[str | None] = Counter()
    for (part, table), count in accounted.items():
        if table == held.name and periods.is_dated(part.period):
            most[part.period] += count
            least[part.period] += count * (part[:2] in made)
    for day in sorted(rows.keys() | most.keys(), key=str):
        if not least[day] <= rows[day] <= most[day]:
            yield (
                f"{held.name} retains {rows[day]:,} events of {str(day)[:10]}, and "
                f"event_accounting counts {most[day]:,}"
            )


def offences(home: Home, settings: Mapping[str, Any], map_pieces: MapPieces) -> list[str]:
    folder = home.path / "retained" / retained.GROUP
    names = {path.relative_to(folder).parts[0] for path in files.parquet_files(folder)}
    if not names:
        return []
    listed: AllowList = retained.list_in_force(home, settings)
    tables = {held.name: held for held in retained.retained_tables(home)}
    found = {f"the table {name} is not listed" for name in names - (listed.keys() & tables.keys())}
    for held in (tables[name] for name in tables if name in listed):
        found.update(why for _, why in held.unlisted(listed))
        found |= inspect(held, listed[held.name].root, map_pieces).offences
    return sorted(found)


def miscounts(home: Home) -> list[str]:
    tables = retained.retained_tables(home)
    accounted = raw.accounted(home, raw.accounting(home).parts if tables else [])
    return [why for held in tables for why in count_offences(held, accounted)]
