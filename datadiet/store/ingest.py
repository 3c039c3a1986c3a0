"""An input's turn in a run: read the files that are new or changed, and store each row once."""

from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq

from datadiet.events.reader import EventReader
from datadiet.inputs.checks import Checks, Counts
from datadiet.inputs.files import Ledger, list_files, patterns_of
from datadiet.inputs.visits import VisitReader
from datadiet.inputs.webrequests import WebrequestReader
from datadiet.store import files, periods
from datadiet.store.build import PARTITION, Build, partition
from datadiet.store.engine import INPUT_SCHEMA, Engine
from datadiet.store.jobs import Job, Planner
from datadiet.store.models import Model
from datadiet.store.tables import Part
from python_udfs.errors import DietError

READERS = {
    "device_visits_path": VisitReader,
    "webrequest_path": WebrequestReader,
    "events_path": EventReader,
}


class Ingest(Build):
    def __init__(
        self, planner: Planner, engine: Engine, model: Model, ledger: Ledger, notes: list[str]
    ) -> None:
        super().__init__(planner, engine, model, Job())
        self.table, self.ledger = planner.table(model.name), ledger
        self.setting = model.meta["input"]
        self.listed = list_files(self.setting, planner.settings[self.setting])
        self.new = [file for file in self.listed if not self.ledger.has_read(file)]
        self.rewrite = self.stage.with_name(f"{model.name}.rewritten")
        self.contested: list[str] = []
        self.reopened = set(self.home.state["reopened"].get(model.name, []))
        self.notes = notes
        self.reader = READERS[self.setting](planner.settings, self.ledger, planner.now)
        if self.new:
            self.home.state["batch"] += 1
            self.home.save()
            self.rows = self.reader.open(engine, self.new)
            if self.reader.only_period:
                self.expect_only(self.reader.only_period)
        else:
            self.record()
        self.batch = self.home.state["batch"]

    def relation(self, schema: str, name: str) -> str | None:
        if schema == INPUT_SCHEMA:
            return f"(select *, {self.batch} as batch from {self.rows[name]})"
        return super().relation(schema, name)

    def staged_periods(self) -> list[str]:
        keys = (int(folder.name.split("=")[1]) for folder in self.stage.glob(f"{PARTITION}=*"))
        return [periods.from_key(key, self.planner.now) for key in sorted(keys)]

    def survey(self, counts: Counts) -> None:
        """Drop the rows of sealed periods, and find the periods where rows may be copies."""
        self.checks = Checks(self.model, self.planner.settings, self.new, counts)
        sealed = (self.home.sealed(self.table) - self.reopened) & set(self.staged_periods())
        for period in sealed:
            files.remove(partition(self.stage, period))
        if keys := set(map(periods.key, sealed)):
            ignored = sum(int(row["row_count"]) for row in counts if row[PARTITION] in keys)
            self.notes.append(
                f"{self.setting}: ignored {ignored:,} rows of expired, sealed periods."
            )
        sources = Counter(int(row[PARTITION]) for row in counts)
        stored = {periods.key(period) for period in self.table.latest()}
        # Lines that do not fit today's format may have been stored under an earlier one.
        self.may_be_reformatted = bool(stored) and self.checks.doubts_a_file()
        self.contested = [
            period
            for period in self.staged_periods()
            if sources[periods.key(period)] > 1
            or (self.may_be_reformatted and not periods.is_dated(period))
            # A line that was dated too far ahead is among the undated, and may have a period now.
            or stored & {periods.key(period), periods.UNDATED_KEY}
        ]

    def judge(self, unseen: Counts) -> None:
        """Refuse input that looks wrong. `unseen` counts what is left of the contested periods."""
        contested = set(map(periods.key, self.contested))
        new = [row for row in self.checks.read if row[PARTITION] not in contested]
        for problem in self.checks.refusals([*new, *unseen], is_first_load=not self.table.parts):
            self.discard()
            raise DietError(problem)
        self.notes += self.checks.remarks(retry=self.reader.unfinished)

    def contested_rows(self) -> dict[str, str]:
        """The staged rows that may be copies, and the stored rows they may be copies of."""
        keys = {periods.UNDATED_KEY, *map(periods.key, self.contested)}
        stored = [self.table.path(p) for p in self.table.parts if periods.key(p.period) in keys]
        staged = [partition(self.stage, period) for period in self.contested]
        files.remove(self.rewrite)
        self.rewrite.mkdir()
        rows = {"staged": staged, "stored": stored}
        if self.may_be_reformatted:
            rows["others"] = sorted(set(map(self.table.path, self.table.parts)) - set(stored))
        return {name: self.read(folders, self.model) for name, folders in rows.items()}

    def unseen_rows(self) -> str:
        return self.read([self.rewrite], self.model)

    def commit(self) -> None:
        """A crash here is harmless: the files are read again, and stored rows known as copies."""
        for period in self.staged_periods():
            staged: Path = partition(
                self.rewrite if period in self.contested else self.stage, period
            )
            if any(pq.read_metadata(file).num_rows for file in files.parquet_files(staged)):
                part = Part(period, self.batch)
                if period in self.reopened:
                    self.drop_counts(period)
                self.table.add(part, staged)
                self.job.writes.append(part)
        if settler := self.model.meta.get("settled_by"):
            self.ledger.need(self.new, settler)
        self.record()
        self.discard()

    def drop_counts(self, period: str) -> None:
        """What was counted of the lost rows would be counted again."""
        for model in self.planner.models.values():
            if model.storage == "follow" and model.meta["follows"] == self.model.name:
                self.planner.table(model.name).drop_period(period, self.home.stage)

    def record(self) -> None:
        read = [file for file in self.listed if file not in self.reader.unfinished]
        self.ledger.record(read, patterns_of(self.planner.settings), self.reader.tails)

    def discard(self) -> None:
        files.remove(self.rewrite)
        super().discard()
