"""The turn of `int_edit_counts` in a run: a part for each raw part and table with an edit count.

Each takes a new number, so a table that is listed late still reaches the public mart.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.events import allowlist, payloads, raw
from datadiet.events.actions import readable_counts
from datadiet.events.rules import IP_FIELDS, AllowList
from datadiet.store import files
from datadiet.store.build import Build, Layout
from datadiet.store.jobs import Job
from datadiet.store.models import Model
from datadiet.store.run import Run
from datadiet.store.tables import Part

SCHEMA = pa.schema(
    {
        "period_start": pa.timestamp("us"),
        "event_table": pa.string(),
        "edit_count": pa.int64(),
        "editor_id": pa.string(),
        "client": pa.string(),
    }
)


def read(tables: AllowList, piece: raw.Piece) -> Iterator[pa.RecordBatch]:
    for table, events in piece.batches("payload", "shape"):
        root, editor = tables[table].root, tables[table].editor
        counts, editors, clients = payloads.first_of(
            events,
            root.keys_with("edit_count_bucket"),
            [editor] if editor else [],
            [] if editor else root.keys_with("country") + IP_FIELDS,
        )
        days, names = piece.days(len(events)), pa.repeat(table, len(events))
        yield pa.record_batch([days, names, readable_counts(counts), editors, clients], SCHEMA)


def lacks_editors(staged: list[Path]) -> bool:
    """Counts with no editor make one row a bucket, so the first rows tell."""
    firsts = (next(pq.ParquetFile(f).iter_batches(1000, columns=["editor"]), None) for f in staged)
    editors = [rows[0] for rows in firsts if rows]
    return bool(editors) and all(some.null_count == len(some) for some in editors)


def part_stamp(raw_part: Part, table: str) -> str:
    return f"{raw_part.number}_{table}"


class EditCounting(Build):
    def __init__(self, run: Run, model: Model, job: Job) -> None:
        super().__init__(run, model, job)
        planner, engine, self.notes = run.planner, run.engine, run.notes
        listed = allowlist.load(planner.settings) if planner.settings["allowlist_path"] else {}
        counted = {n: t for n, t in listed.items() if t.root.keys_with("edit_count_bucket")}
        done = {(part.period, part.version) for part in planner.table(model.name).parts}
        # Rows are told apart by their period, so further parts of one wait for another pass.
        turn = {
            part.period: (part, table)
            for part, table in (raw.tables_by_part(planner) if counted else [])
            if table in counted and (part.period, part_stamp(part, table)) not in done
        }.values()
        if turn:
            number = self.home.next_number()
            self.layout = Layout.of(model, planner, len(turn) == 1)
            self.job.writes = [Part(p.period, number, part_stamp(p, table)) for p, table in turn]
            self.tables = {part.period: table for part, table in turn}
            pieces = [piece for p, t in turn for piece in raw.pieces(planner, p, frozenset([t]))]
            self.counts = engine.read_batches(pieces, partial(read, counted), SCHEMA)

    @property
    def may_have_more(self) -> bool:
        return True

    def source(self, name: str) -> str | None:
        return self.counts if name == "edit_counts" else None

    def commit(self) -> None:
        for table in self.tables.values():
            staged = files.parquet_files(self.stage)
            note = (
                f"{table}: a day's new edit counts have no editor, so alone they cannot be "
                "published. Does the table's __editor__ name the field that tells editors apart?"
            )
            if lacks_editors(staged) and note not in self.notes:
                self.notes.append(note)
        super().commit()
