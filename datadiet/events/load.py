"""The work of `stg_events` in a run. A day whose raw events are gone still takes new ones."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datadiet.events import allowlist, copies, raw, reports
from datadiet.events.reader import EventReader
from datadiet.inputs.load import Load
from datadiet.store import files
from datadiet.store.commit import Commit
from datadiet.store.ingest import Counts
from datadiet.store.tables import count_periods

FLAGS = ("is_counted", "is_retained")
NEW, COUNTED, RETAINED, DROPPED = range(4)
type Batches = Iterator[pa.RecordBatch]


def numbered(path: Path, first: int = 0) -> Batches:
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            for rows in raw.read_batches(file, group, None):
                yield rows.append_column("position", pa.array(np.arange(first, first + len(rows))))
                first += len(rows)


def write_flagged(path: Path, verdicts: np.ndarray, draft: Path) -> None:
    schema = pq.read_schema(path)
    with pq.ParquetWriter(draft, schema) as writer:
        for rows in numbered(path):
            own = verdicts[np.asarray(rows["position"])]
            flags = dict(zip(FLAGS, (own >= COUNTED, own >= RETAINED), strict=True))
            columns = [flags[name] if name in flags else rows[name] for name in schema.names]
            writer.write(pa.record_batch(columns, schema).filter(own != DROPPED))


class EventLoad(Load):
    """Copies of lost events are stored, and flagged: the room that they take in what lasts is
    then not left for a later event. Past retention they are dropped, or a file that still grows
    would bring them back for ever."""

    reader_class = EventReader
    unreadable_rows = (
        "events are not a row of Parquet or a JSON object on one line, or lack a time (up to a "
        "day ahead) in dt, meta.dt or the field that their table names as __time__."
    )
    if_few = "They are counted in event_accounting."

    def survey(self, counts: Counts) -> None:
        self.lost: set[str] = set()  # `add_to` decides on these, event by event.
        super().survey(counts)

    def is_expired(self, day: str | None) -> bool:
        return day is not None and day[:10] <= self.planner.last_expired_day

    def files_with(self, days: Collection[str | None]) -> pa.Array:
        found = {int(row["source_id"]) for row in self.read if self.period(row) in days}
        return pa.array(found, pa.int32())

    def add_to(self, commit: Commit) -> None:
        lost = copies.lost_days(self.home)
        if len(self.files_with(lost)):
            days = {p: lost.intersection(count_periods(p)) for p in files.parquet_files(self.stage)}
            if paths := [path for path in days if days[path]]:
                self.flag_copies(paths, copies.traces(self.home, set().union(*days.values())), lost)
        super().add_to(commit)

    def candidates(
        self, paths: list[Path], days: set[str | None], lost: set[str | None]
    ) -> Batches:
        """The staged events, numbered through, and the copies that are stored already.

        An unreadable line can be a copy only in a file that has events of a lost day.
        """
        first, read_again = 0, self.files_with(lost)
        ages = pa.array([file.modified for file in self.new])
        for path in paths:
            for rows in numbered(path, first):
                is_dated = rows["period_start"].is_valid()
                rows = rows.filter(pc.or_(is_dated, pc.is_in(rows["source_id"], read_again)))
                yield rows.append_column("age", ages.take(rows["source_id"]))
            first += pq.read_metadata(path).num_rows
        held = {part for part in self.table.parts if copies.day_of(part.period) in days}
        for path in (file.path for file in self.table.files_of(held)):
            if pc.any(pq.read_table(path, columns=["is_counted"])[0]).as_py():
                for rows in numbered(path, first):
                    rows = rows.filter(rows["is_counted"])
                    yield rows.append_column("age", pa.repeat(0.0, len(rows)))
                first += pq.read_metadata(path).num_rows

    def flag_copies(self, paths: list[Path], traces: copies.Traces, lost: set[str | None]) -> None:
        described = defaultdict(list)
        for rows in self.candidates(paths, {day for day, _ in traces}, lost):
            for day, table, events in raw.by_day_and_table(rows):
                if (day, table) in traces:
                    described[day, table].append(traces[day, table].describe(events))
        ends = np.cumsum([pq.read_metadata(path).num_rows for path in paths])
        listed, verdicts = allowlist.load(self.settings), np.full(ends[-1], NEW, np.int8)
        old_files = self.files_with([*filter(self.is_expired, lost)])
        for (day, table), batches in described.items():
            found = traces[day, table].copies(pa.Table.from_batches(batches))
            positions, is_retained = np.asarray(found["position"]), np.asarray(found["is_retained"])
            verdicts[positions] = np.where(is_retained, RETAINED, COUNTED)
            if self.is_expired(day):
                verdicts[positions[is_retained | (table not in listed)]] = DROPPED
            elif day is None:
                verdicts[positions[np.isin(found["source_id"], old_files)]] = DROPPED
        for path, own in zip(paths, np.split(verdicts, ends[:-1]), strict=True):
            if own.any():
                files.replace_file(path, partial(write_flagged, path, own))
        if count := np.count_nonzero(verdicts):
            self.run.notes.append(
                f"events_path: left out {reports.counted(int(count), 'event')} as counted already, "
                "before their raw rows were lost or expired. A new event that looks just like one "
                "of those cannot be told from it."
            )
