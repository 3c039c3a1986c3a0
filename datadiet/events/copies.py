"""Which events of a day were counted before, once the day's raw events are gone.

Nothing that lasts can name an event, so an event is taken for a copy while what does last has room
for it: `event_tallies` one of its hour and length, and its table a row with its kept values. A true
copy always finds room, or leaves it to an event that looks just like it, so none counts twice.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from datadiet.events import payloads, personal, raw, shapes
from datadiet.events.columns import flatten
from datadiet.events.retained import RetainedTable, retained_tables
from datadiet.events.rules import Key
from datadiet.inputs.batch_sql import compute
from datadiet.store.home import Home
from datadiet.store.tables import Part, Table

# One digest for a value however its column has widened. Values that share one are only harder to
# tell apart.
PLAIN_VALUE = """
select hash(md5(coalesce(
    cast(try_cast(value as double) + 0 as varchar),
    cast(try(epoch_us(try_cast(value as timestamptz))) as varchar),
    value
))) from batch
"""
# `events` are ranked with the likeliest copies first: known ones, then by the age of their files.
COPIES = """
with possible as (
    select events.*, tallies.room,
        row_number() over (partition by mark order by known desc, age, position) > room as is_extra
    from events inner join tallies using (mark)
    qualify room >= row_number() over (
        partition by mark, kept_values order by known desc, age, position
    )
),
retained as (
    select position, source_id, mark, known
    from possible inner join kept using (kept_values)
    where known != 1
    qualify row_number() over (
        partition by kept_values order by known desc, is_extra, age, position
    ) <= kept.room
),
counted as (
    select possible.*
    from possible
    anti join retained using (position)
    left join (select mark, count(*) as taken from retained group by mark) using (mark)
    qualify known = 1 or room - coalesce(taken, 0)
        >= row_number() over (partition by mark order by known desc, age, position)
)
select position, source_id, true as is_retained from retained where known = 0
union all
select position, source_id, false
from (from counted order by known desc, age, position limit $unretained)
where known = 0
"""


def lost_parts(home: Home, table: Table) -> set[Part]:
    """The parts of a lasting table whose raw events are gone. A period loses all at once."""
    first = {part.period: part.number for part in sorted(raw.stored(home).parts, reverse=True)}
    return {part for part in table.parts if part.number < first.get(part.period, part.number + 1)}


def day_of(period: str) -> str | None:
    """Unreadable events have no day of their own, and are taken together."""
    return None if period.endswith("undated") else period


def digest(columns: Iterable[pa.Array], length: int) -> pa.Array:
    total = pa.repeat(pa.scalar(0, pa.uint64()), length)
    for values in columns:
        own = compute(PLAIN_VALUE, values.cast(shapes.TEXT))
        total = pc.add(pc.multiply(total, pa.scalar(1_000_003, pa.uint64())), own)
    return total


def is_telling(values: pa.Array) -> bool:
    """A NULL or a `Redacted` may stand for any value, so its column cannot tell events apart."""
    is_text = values.type == shapes.TEXT
    is_changed = is_text and pc.match_substring(values, personal.HIDDEN).true_count > 0
    return not values.null_count and not is_changed


@dataclass
class Trace:
    """What lasts of one table's lost events of one day."""

    counted: int = 0
    tallies: Counter[int | None] = field(default_factory=Counter)
    keys: list[Key] = field(default_factory=list)
    kept: pa.Array = field(default_factory=lambda: pa.array([], pa.uint64()))

    def add_retained(self, held: RetainedTable, parts: set[Part]) -> None:
        def batches() -> Iterable[dict[Key, pa.Array]]:
            found = raw.rows_by_part(held.table, parts)
            return (flatten(batch) for _, rows in found for batch in rows.to_batches())

        columns = held.columns.items()
        keys = [
            k for k, c in columns if c.action == "keep" and c.type in shapes.NAMES and not c.lists
        ]
        for arrays in batches():
            keys = [key for key in keys if key in arrays and is_telling(arrays[key])]
        digests = [digest(map(a.get, keys), len(a["period_start",])) for a in batches()]
        self.keys, self.kept = keys, pa.concat_arrays([self.kept, *digests])
        self.counted = max(self.counted, len(self.kept))

    @property
    def has_marks(self) -> bool:
        """Format 1 kept no tallies, and a run can stop before it has made them."""
        return None not in self.tallies and self.tallies.total() == self.counted

    def describe(self, events: pa.RecordBatch) -> pa.RecordBatch:
        values = payloads.first_of(events, *([key] for key in self.keys)) if self.keys else []
        marks = events["mark"] if self.has_marks else pa.repeat(pa.scalar(0, "int32"), len(events))
        known = pc.add(events["is_counted"].cast("int8"), events["is_retained"].cast("int8"))
        place = {name: events[name] for name in ("position", "source_id", "age")}
        kept_values = digest(values, len(events))
        return pa.record_batch(place | {"known": known, "mark": marks, "kept_values": kept_values})

    def copies(self, events: pa.Table) -> pa.Table:
        """The `position` of each new copy among `events`, and whether it `is_retained`.

        `known` is 1 for a stored copy that was only counted, 2 for one that was retained too.
        """
        tallies = self.tallies if self.has_marks else {0: self.counted}
        values, rooms = pc.value_counts(self.kept).flatten()
        with duckdb.connect(config={"temp_directory": ""}) as db:
            db.register("events", events)
            db.register("kept", pa.table({"kept_values": values, "room": rooms}))
            db.register("tallies", pa.table({"mark": [*tallies], "room": [*tallies.values()]}))
            unretained = {"unretained": self.counted - len(self.kept)}
            return db.sql(COPIES, params=unretained).to_arrow_table()


type Traces = dict[tuple[str | None, str], Trace]  # By day and table.


def lost_days(home: Home) -> set[str | None]:
    tables = [raw.accounting(home), *(held.table for held in retained_tables(home))]
    return {day_of(part.period) for table in tables for part in lost_parts(home, table)}


def traces(home: Home, days: set[str | None]) -> Traces:
    def lost(table: Table) -> set[Part]:
        return {part for part in lost_parts(home, table) if day_of(part.period) in days}

    found: Traces = defaultdict(Trace)
    for (part, name), count in raw.accounted(home, lost(raw.accounting(home))).items():
        found[day_of(part.period), name].counted += count
    tallies = home.table("retained", "event_tallies")
    for part, rows in raw.rows_by_part(tallies, lost(tallies)):
        for row in rows.to_pylist():
            found[day_of(part.period), row["event_table"]].tallies[row["mark"]] += row[
                "event_count"
            ]
    for held in retained_tables(home):
        by_day = defaultdict(set)
        for part in lost(held.table):
            by_day[part.period].add(part)
        for day, parts in by_day.items():
            found[day, held.name].add_retained(held, parts)
    return {key: trace for key, trace in found.items() if trace.counted}
