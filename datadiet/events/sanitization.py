"""The turn of `events_sanitized` in a run: a retained part for each raw part and listed table.

A part is stamped with the revision of its table's rules, and made anew when they change, for as
long as the raw part is there.
"""

from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from datadiet.events import allowlist, drift, raw
from datadiet.events.actions import Actions
from datadiet.events.columns import Columns
from datadiet.events.retained import (
    RetainedTable,
    refuse_unlisted,
    retained_tables,
    saved_allowlist,
)
from datadiet.events.salts import Salts, quarter_of
from datadiet.events.sanitize import Receipt, Sanitizer
from datadiet.store import files, periods
from datadiet.store.build import Build, Layout
from datadiet.store.commit import Commit
from datadiet.store.jobs import Job, digest
from datadiet.store.models import Model
from datadiet.store.run import Run
from datadiet.store.tables import File, Part


class Sanitization(Build):
    def __init__(self, run: Run, model: Model, job: Job) -> None:
        super().__init__(run, model, job)
        planner, engine = run.planner, run.engine
        self.layout = Layout(None, [], "snappy")
        self.notes, self.salts = run.notes, Salts(self.home)
        self.files = self.stage.with_name(f"{model.name}.tables")
        database = planner.settings["geoip_database"]
        self.database = Path(database).expanduser().resolve() if database else None
        self.tables = {held.name: held for held in retained_tables(self.home)}
        self.pending: dict[Part, set[str]] = defaultdict(set)
        for held in self.tables.values():
            held.settle(engine.map_pieces)
        if planner.settings["allowlist_path"]:
            self.allowlist = allowlist.load(planner.settings)
            refuse_unlisted(self.home, self.allowlist)
            self.save_allowlist(Path(planner.settings["allowlist_path"]).expanduser().read_bytes())
            self.find_pending()

    def save_allowlist(self, text: bytes) -> None:
        saved = saved_allowlist(self.home)
        if not saved.exists() or saved.read_bytes() != text:
            files.replace_file(saved, lambda draft: draft.write_bytes(text))

    def uses(self, table: str, action: str) -> bool:
        return bool(self.allowlist[table].root.keys_with(action))

    def record(self, table: str) -> dict[str, Any]:
        """What the table's schema file is to say after this run."""
        old, locates = (
            self.tables[table].record,
            bool(self.database) and self.uses(table, "country"),
        )
        rules = digest(sorted(self.allowlist[table].root.actions()), locates)
        return {
            "rules": rules,
            "revision": old["revision"] + (rules != old["rules"]),
            "is_located": old["is_located"] or locates,
        }

    def stamp(self, table: str) -> str:
        return f"r{self.record(table)['revision']:06}"

    def would_lose(self, table: str, part: Part) -> bool:
        """Whether making a part anew would take its hashes or its countries away."""
        if self.uses(table, "hash") and self.salts.is_destroyed(part.period):
            return True
        return self.tables[table].record["is_located"] and not self.database

    def find_pending(self) -> None:
        parts = defaultdict(list)
        for part, table in raw.tables_by_part(self.planner):
            parts[table].append(part)
        if unlisted := sorted(parts.keys() - self.allowlist.keys()):
            self.notes.append(f"Not on the allow-list, so not retained: {', '.join(unlisted)}.")
        for table in sorted(parts.keys() & self.allowlist.keys()):
            if table not in self.tables:
                self.tables[table] = RetainedTable(self.home, table)
            made, stamp = self.tables[table].current_parts(), self.stamp(table)
            stale = {part for part in parts[table] if part in made and made[part].version != stamp}
            if frozen := {part for part in stale if self.would_lose(table, part)}:
                self.notes.append(
                    f"{table}: {len({part.period for part in frozen})} days stay as they were "
                    "sanitized, since their salt is destroyed or geoip_database is unset."
                )
            for part in (parts[table] - made.keys()) | (stale - frozen):
                self.pending[part].add(table)
        self.job.writes = sorted(self.pending)
        self.salt_files = {p: self.salt_file(p) for p in sorted({p.period for p in self.pending})}

    def salt_file(self, period: str) -> Path | None:
        tables = {t for part, some in self.pending.items() if part.period == period for t in some}
        if not any(self.uses(table, "hash") for table in tables):
            return None
        file = self.salts.file_for(period)
        note = (
            f"The salt of {quarter_of(period)} is destroyed, so its new events get NULL for hashes."
        )
        if file is None and note not in self.notes:
            self.notes.append(note)
        return file

    def columns(self, table: str, census: drift.Census) -> Columns:
        held = self.tables[table]
        columns = held.kept_exact(drift.grown(table, held.columns, census, self.notes))
        if self.record(table)["rules"] != held.record["rules"]:
            self.notes += drift.unseen(table, self.allowlist[table].root, columns)
        return columns

    def stage_tables(self, buckets: pa.Table) -> pa.Table:
        """Survey the shapes, then write. Returns how many events each day and table has staged."""
        pieces = [
            piece
            for part in self.job.writes
            for piece in raw.pieces(self.planner, part, frozenset(self.pending[part]))
        ]
        census: dict[str, drift.Census] = defaultdict(Counter)
        for found in self.engine.map_pieces(pieces, partial(drift.survey, self.allowlist)):
            for table, counts in found.items():
                census[table].update(counts)
        columns = {
            table: self.columns(table, census[table])
            for table in sorted(set().union(*self.pending.values()))
        }
        bounds = sorted((row["lowest"], row["bucket"]) for row in buckets.to_pylist())
        actions = {
            period: Actions(file, self.database, bounds) for period, file in self.salt_files.items()
        }
        self.sanitizer = Sanitizer(self.allowlist, columns, actions, self.files)
        written = [receipt.counts for receipt in self.write(pieces)]
        receipts = [
            {"period_start": periods.start(piece.part.period), "event_table": t, "event_count": n}
            for piece, counts in zip(pieces, written, strict=True)
            for t, n in counts.items()
        ]
        self.count = sum(sum(counts.values()) for counts in written)
        return pa.Table.from_pylist(receipts, self.model.schema)

    def write(self, pieces: list[raw.Piece]) -> list[Receipt]:
        """No shape tells how large an integer is, so a column that rounds one is redone as text."""
        files.remove(self.files)
        receipts = self.engine.map_pieces(pieces, self.sanitizer.write)
        if rounded := {column for receipt in receipts for column in receipt.rounded}:
            self.sanitizer = self.sanitizer.with_text(rounded)
            return self.write(pieces)
        return receipts

    def commit(self) -> None:
        for table, columns in self.sanitizer.columns.items():
            held = self.tables[table]
            held.declare(columns, **self.record(table))
            held.settle(self.engine.map_pieces)
            stamp, made, commit = self.stamp(table), held.current_parts(), Commit(self.home)
            for part in (part for part in self.job.writes if table in self.pending[part]):
                new = Part(part.period, part.number, stamp)
                staged = files.parquet_files(self.sanitizer.folder(table, part))
                commit.add(held.table, [new], [File.of_one(path, new) for path in staged])
                commit.drop(held.table, [made[part]] if part in made else [])
            commit.apply()
        self.notes.append(f"Sanitized {self.count:,} events into retained/{self.model.name}.")
        self.discard()

    def discard(self) -> None:
        files.remove(self.files)
        super().discard()
