"""The work of `events_sanitized` in a run: a retained part for each raw part and listed table.

A part is made anew when its table's rules or types change, for as long as the raw part is there.
"""

from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from datadiet.events import drift, forgetting, payloads, raw, reports, retained
from datadiet.events.actions import Actions
from datadiet.events.columns import Columns
from datadiet.events.retained import RetainedTable
from datadiet.events.rules import AllowList
from datadiet.events.salts import Salts, quarter_of
from datadiet.events.sanitize import Receipt, Sanitizer
from datadiet.store import files, periods
from datadiet.store.build import Build, Layout
from datadiet.store.commit import Commit
from datadiet.store.forgotten import Forgotten
from datadiet.store.jobs import Job, digest
from datadiet.store.models import Model
from datadiet.store.run import Run
from datadiet.store.tables import File, Part

type Censuses = dict[tuple[str, str], drift.Census]  # By table and period.


def survey(listed: AllowList, piece: raw.Piece) -> Censuses:
    found: Censuses = defaultdict(Counter)
    for part, table, events in piece.batches("shape"):
        found[table, part.period].update(payloads.census(events, listed[table].root))
    return dict(found)


class Sanitization(Build):
    def __init__(self, run: Run, model: Model, job: Job) -> None:
        super().__init__(run, model, job)
        self.layout = Layout(None, [], "snappy")  # The model's own rows are only a receipt.
        settings, self.salts = self.planner.settings, Salts(self.home)
        self.files = self.stage.with_name(f"{model.name}.tables")
        database = settings["geoip_database"]
        self.database = Path(database).expanduser().resolve() if database else None
        self.tables = {held.name: held for held in retained.retained_tables(self.home)}
        self.raw_parts: dict[str, list[Part]] = defaultdict(list)
        self.pending: dict[Part, set[str]] = defaultdict(set)
        self.widened: set[str] = set()
        for held in self.tables.values():
            held.finish(self.engine.map_pieces)
        if settings["allowlist_path"]:
            self.allowlist = retained.list_for_a_run(self.home, settings)
            self.save_allowlist(Path(settings["allowlist_path"]).expanduser().read_bytes())
            self.name_older_data()
            self.find_work()
            if not self.pending and self.unrecorded_days():
                (commit := Commit(self.home)).add(self.table, self.unrecorded_days(), [])
                commit.apply()

    def unrecorded_days(self) -> set[Part]:
        """The model's own table has an empty part for each day that the list has been applied to.
        Raw events that expire before that are loaded again."""
        days = {Part(part.period, 0) for parts in self.raw_parts.values() for part in parts}
        return days - self.table.parts

    def save_allowlist(self, text: bytes) -> None:
        saved = retained.saved_allowlist(self.home)
        if not saved.exists() or saved.read_bytes() != text:
            files.replace_file(saved, lambda draft: draft.write_bytes(text))

    def name_older_data(self) -> None:
        """Format 1's rows are searched once, and each run repeats what was found."""
        for name, held in self.tables.items():
            if "older" not in held.record:
                root = self.allowlist[name].root
                found = forgetting.older_findings(held, root, self.engine.map_pieces)
                held.declare(held.columns, older=sorted(found.offences))
        if older := [why for held in self.tables.values() for why in held.record["older"]]:
            self.run.notes.append(
                f"Retained by an earlier version, and not by today's rules: {'; '.join(older)}. "
                "`datadiet forget` removes that."
            )

    def uses(self, table: str, action: str) -> bool:
        return bool(self.allowlist[table].root.keys_with(action))

    def record(self, table: str) -> dict[str, Any]:
        """What the table's schema file is to say after this run."""
        old = self.tables[table].record
        locates = bool(self.database) and self.uses(table, "country")
        rules = digest(sorted(self.allowlist[table].root.actions()), locates)
        return {
            "rules": rules,
            "revision": old["revision"] + (rules != old["rules"] or table in self.widened),
            "is_located": old["is_located"] or locates,
            "older": old.get("older", []),
        }

    def would_lose(self, table: str, part: Part) -> bool:
        """Whether making a part anew would take its countries away, or part it from its hashes."""
        if self.uses(table, "hash") and self.salts.is_destroyed(part.period):
            return True
        return self.tables[table].record["is_located"] and not self.database

    def find_work(self) -> None:
        for part, tables in raw.tables_by_part(self.home).items():
            for table in tables:
                self.raw_parts[table].append(part)
        if unlisted := sorted(self.raw_parts.keys() - self.allowlist.keys()):
            self.run.notes.append(f"Not on the allow-list, so not retained: {', '.join(unlisted)}.")
        for table in sorted(self.raw_parts.keys() & self.allowlist.keys()):
            if table not in self.tables:
                self.tables[table] = RetainedTable(self.home, table)
            self.add_pending(table)

    def add_pending(self, table: str) -> None:
        made, revision = self.tables[table].current_parts(), self.record(table)["revision"]
        parts = set(self.raw_parts[table])
        stale = {p for p in parts & made.keys() if retained.revision_of(made[p]) != revision}
        frozen = {part for part in stale if self.would_lose(table, part)}
        note = (
            f"{table}: {len({part.period for part in frozen})} days stay as they were "
            "sanitized, since their salt is destroyed or geoip_database is unset."
        )
        self.run.notes += [note] * (bool(frozen) and note not in self.run.notes)
        for part in (parts - made.keys()) | (stale - frozen):
            self.pending[part].add(table)
        self.job.writes = sorted(self.pending)

    def salt_files(self, censuses: Censuses) -> dict[str, Path]:
        """A day that has only copies of retained events needs none."""
        days = {(table, part.period) for part, tables in self.pending.items() for table in tables}
        only_copies = {day for day, census in censuses.items() if not census}
        found = {}
        for period in sorted({p for table, p in days - only_copies if self.uses(table, "hash")}):
            if self.salts.is_destroyed(period):
                self.run.notes.append(
                    f"Made a new salt for {quarter_of(period)}, as the earlier one is gone. "
                    "Hashes do not join across it."
                )
            found[period] = self.salts.file_for(period)
        return found

    def survey(self) -> Censuses:
        """Of all the raw events of each day with work, as a day decides on a table's types."""
        days = {(table, part.period) for part, tables in self.pending.items() for table in tables}
        wanted = defaultdict(set)
        for table, parts in self.raw_parts.items():
            for part in (part for part in parts if (table, part.period) in days):
                wanted[part].add(table)
        censuses: Censuses = {day: Counter() for day in sorted(days)}
        pieces = raw.pieces(self.home, wanted)
        for found in self.engine.map_pieces(pieces, partial(survey, self.allowlist)):
            for day, census in found.items():
                censuses[day].update(census)
        return censuses

    def grow_columns(self, censuses: Censuses) -> dict[str, Columns]:
        growths: dict[str, drift.Growth] = {}
        for (table, _), census in censuses.items():
            held, root = self.tables[table], self.allowlist[table].root
            if table not in growths:
                growths[table] = drift.Growth(root, held.columns, held.is_large)
            growths[table].add_day(census)
            self.run.problems += reports.wrong_rules(root, census, self.run.problems)
        for table, growth in growths.items():
            held = self.tables[table]
            if self.record(table)["rules"] != held.record["rules"]:
                self.run.notes += drift.unseen(table, growth.root, growth.columns)
            if widenings := list(reports.widenings(table, held.columns, growth.columns)):
                self.run.notes += widenings
                self.widened.add(table)
                self.add_pending(table)
        return {table: growth.columns for table, growth in growths.items()}

    def stage_tables(self, buckets: pa.Table) -> pa.Table:
        """Survey the shapes, then write. Returns how many events each day and table has staged."""
        censuses = self.survey()
        self.columns, salts = self.grow_columns(censuses), self.salt_files(censuses)
        bounds = sorted((row["lowest"], row["bucket"]) for row in buckets.to_pylist())
        actions = {p: Actions(salts.get(p), self.database, bounds) for p in self.job.periods}
        forgotten = Forgotten.of(self.home.state)
        sanitizer = Sanitizer(self.allowlist, self.columns, actions, forgotten, self.files)
        files.remove(self.files)
        self.files.mkdir(parents=True)
        self.receipts = {table: Receipt() for table in self.columns}
        for found in self.engine.map_pieces(raw.pieces(self.home, self.pending), sanitizer.write):
            for table, receipt in found.items():
                self.receipts[table].add(receipt)
        counts = [
            {"period_start": periods.start(part.period), "event_table": table, "event_count": n}
            for table, receipt in self.receipts.items()
            for file in receipt.files
            for part, n in file.runs
        ]
        return pa.Table.from_pylist(counts, self.model.schema)

    def add_to(self, commit: Commit) -> None:
        commit.add(self.table, self.unrecorded_days(), [])
        for table, receipt in self.receipts.items():
            held, root = self.tables[table], self.allowlist[table].root
            made, version = held.current_parts(), retained.version(held.record["revision"])
            new = {p: p._replace(version=version) for p in self.pending if table in self.pending[p]}
            staged = [File(f.path, [(new[p], n) for p, n in f.runs]) for f in receipt.files]
            commit.drop(held.table, [made[part] for part in new if part in made])
            commit.add(held.table, new.values(), staged)
            self.run.notes += reports.misfits(table, root, held.columns, receipt.misfits)
            self.run.notes += reports.redactions(table, receipt.redacted)

    def commit(self) -> None:
        self.home.save()
        for table, columns in self.columns.items():
            self.tables[table].declare(columns, **self.record(table))
            self.tables[table].finish(self.engine.map_pieces)
        super().commit()
        count = sum(n for some in self.receipts.values() for f in some.files for _, n in f.runs)
        self.run.notes.append(f"Sanitized {count:,} events into retained/{self.model.name}.")

    def discard(self) -> None:
        files.remove(self.files)
        super().discard()
