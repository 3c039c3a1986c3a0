"""The work of `int_edit_counts` in a run: a part for each raw part and table with an edit count.

The parts of a run take a new number, so a table that is listed late still reaches the public mart.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.events import allowlist, payloads, raw, reports
from datadiet.events.actions import readable_counts
from datadiet.events.rules import IP_FIELDS, AllowList
from datadiet.store import files
from datadiet.store.build import Build
from datadiet.store.commit import Commit
from datadiet.store.jobs import Job
from datadiet.store.models import Model
from datadiet.store.run import Run
from datadiet.store.tables import Part

SCHEMA = pa.schema(
    {
        "period_start": pa.timestamp("us"),
        "event_table": pa.string(),
        "edit_count": pa.int64(),
        "names_editors": pa.bool_(),
        "editor_id": pa.string(),
        "client": pa.string(),
    }
)


def read(tables: AllowList, piece: raw.Piece) -> Iterator[pa.RecordBatch]:
    """Copies count too: a day that was published before its rows were lost takes no more."""
    for part, table, events in piece.batches("payload", "shape", with_copies=True):
        root, editor, length = tables[table].root, tables[table].editor, len(events)
        counts, editors, clients = payloads.first_of(
            events,
            root.keys_with("edit_count_bucket"),
            [editor] if editor else [],
            root.keys_with("country") + IP_FIELDS,
        )
        columns = [raw.days(part, length), pa.repeat(table, length), readable_counts(counts)]
        yield pa.record_batch([*columns, pa.repeat(bool(editor), length), editors, clients], SCHEMA)


def without_editors(staged: list[Path]) -> set[str]:
    """The tables of which some day has counts, and no editor."""
    has_editor: dict[tuple[object, str], bool] = defaultdict(bool)
    for path in staged:
        rows = pq.read_table(path, columns=["period_start", "event_table", "editor"])
        days = rows.group_by(["period_start", "event_table"]).aggregate([("editor", "count")])
        for day in days.to_pylist():
            has_editor[day["period_start"], day["event_table"]] |= day["editor_count"] > 0
    return {table for (_, table), found in has_editor.items() if not found}


class EditCounting(Build):
    def __init__(self, run: Run, model: Model, job: Job) -> None:
        settings, home = run.planner.settings, run.home
        listed = allowlist.load(settings) if settings["allowlist_path"] else {}
        counted = {n: t for n, t in listed.items() if t.root.keys_with("edit_count_bucket")}
        done = {(part.period, part.version) for part in run.planner.table(model.name).parts}
        self.wanted = wanted = defaultdict[Part, list[str]](list)
        for part, tables in raw.tables_by_part(home).items() if counted else []:
            for table in sorted(tables & counted.keys()):
                if (part.period, f"{part.number}_{table}") not in done:
                    wanted[part].append(table)
        number = home.next_number() if wanted else 0
        self.parts = [Part(p.period, number, f"{p.number}_{t}") for p in wanted for t in wanted[p]]
        # One part of each day takes all its rows, and the others record that they are done.
        job.writes = sorted({part.period: part for part in sorted(self.parts)}.values())
        super().__init__(run, model, job)
        if wanted:
            pieces = raw.pieces(home, wanted)
            self.counts = self.engine.read_batches(pieces, partial(read, counted), SCHEMA)

    def source(self, name: str) -> str | None:
        return self.counts if name == "edit_counts" else None

    def add_to(self, commit: Commit) -> None:
        self.run.notes += [
            f"{table}: a day's new edit counts have no editor, so alone they cannot be "
            "published. Does the table's __editor__ name the field that tells editors apart?"
            for table in sorted(without_editors(files.parquet_files(self.stage)))
        ]
        [release] = self.model.children
        lost = self.planner.lost(release)
        new = raw.accounted(self.home, {part for part in self.wanted if part.period in lost})
        if count := sum(n for (part, table), n in new.items() if table in self.wanted[part]):
            self.run.notes.append(
                f"edit_count_buckets_daily leaves out {reports.counted(count, 'late event')}, of "
                "days that it has published and whose editors are no longer known."
            )
        super().add_to(commit)
        commit.add(self.table, self.parts, [])
