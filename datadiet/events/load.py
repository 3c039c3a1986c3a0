"""The work of `stg_events` in a run. A day whose raw events are gone still takes new ones."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datadiet.events import allowlist, copies, raw
from datadiet.events.reader import EventReader
from datadiet.inputs.load import Load
from datadiet.store import files
from datadiet.store.commit import Commit
from datadiet.store.ingest import Counts
from datadiet.store.tables import count_periods

FLAGS = ("is_counted", "is_retained")
NEW, COUNTED, RETAINED, DROPPED = range(4)


def numbered(path: Path, first: int = 0) -> Iterator[pa.RecordBatch]:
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

    def survey(self, counts: Counts) -> None:
        self.lost: set[str] = set()  # `add_to` decides on these, event by event.
        self.days_of_files: dict[int, set[str | None]] = defaultdict(set)
        for row in counts:
            self.days_of_files[int(row["source_id"])].add(copies.day_of(self.period(row)))
        super().survey(counts)

    def is_expired(self, day: str | None) -> bool:
        return day is not None and day[:10] <= self.planner.last_expired_day

    def add_to(self, commit: Commit) -> None:
        lost = copies.lost_days(self.home)
        staged = files.parquet_files(self.stage) if lost else []
        days = {path: lost.intersection(count_periods(path)) for path in staged}
        if paths := [path for path in staged if days[path]]:
            self.flag_copies(paths, set().union(*days.values()), lost - {None})
        super().add_to(commit)

    def flag_copies(self, paths: list[Path], days: set[str | None], lost: set[str | None]) -> None:
        traces = copies.traces(self.home, days)
        ends = np.cumsum([pq.read_metadata(path).num_rows for path in paths])
        # An unreadable line can be a copy only in a file that has lost days, or no day at all.
        seen = {n: some for n, some in self.days_of_files.items() if some & lost or some == {None}}
        old = [n for n, some in seen.items() if any(map(self.is_expired, some & lost))]
        ages = pa.array([file.modified for file in self.new])
        described = defaultdict(list)

        def describe(rows: pa.RecordBatch, is_stored: bool) -> None:
            for day, table, events in raw.by_day_and_table(rows):
                if day is None and not is_stored:
                    events = events.filter(pc.is_in(events["source_id"], pa.array(seen, "int32")))
                if (day, table) in traces and len(events):
                    sources = pa.repeat(0, len(events)) if is_stored else events["source_id"]
                    facts = {
                        "position": events["position"],
                        "source_id": sources.cast("int32"),
                        "age": ages.take(sources),
                        "known": pc.add(*(events[name].cast("int8") for name in FLAGS)),
                    }
                    described[day, table].append(
                        pa.record_batch(facts | traces[day, table].describe(events))
                    )

        for path, first in zip(paths, [0, *ends], strict=False):
            for rows in numbered(path, first):
                describe(rows, is_stored=False)
        held = {part for part in self.table.parts if copies.day_of(part.period) in days}
        for n, file in enumerate(self.table.files_of(held)):
            if pc.any(pq.read_table(file.path, columns=["is_counted"])[0]).as_py():
                for rows in numbered(file.path, (n + 1) << 40):
                    describe(rows.filter(rows["is_counted"]), is_stored=True)

        listed, verdicts = allowlist.load(self.planner.settings), np.zeros(ends[-1], np.int8)
        for (day, table), batches in described.items():
            events = pa.Table.from_batches(batches)
            positions, is_retained = map(np.asarray, traces[day, table].copies(events).columns)
            verdicts[positions] = np.where(is_retained, RETAINED, COUNTED)
            if self.is_expired(day):
                verdicts[positions[is_retained | (table not in listed)]] = DROPPED
            elif day is None:
                is_old = pc.is_in(events["source_id"], pa.array(old, "int32"))
                verdicts[np.intersect1d(positions, events.filter(is_old)["position"])] = DROPPED
        for path, own in zip(paths, np.split(verdicts, ends[:-1]), strict=True):
            if own.any():
                files.replace_file(path, partial(write_flagged, path, own))
        if count := np.count_nonzero(verdicts):
            self.run.notes.append(
                f"events_path: {count:,} events are not counted again, as they match events that "
                "were counted before their raw rows were lost or expired. A new event that looks "
                "just like one of those is left out too."
            )
