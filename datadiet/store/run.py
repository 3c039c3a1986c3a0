"""One dbt invocation's hold on the home, from `on-run-start` to `on-run-end`."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import pyarrow.parquet as pq

from datadiet.events.edit_counts import EditCounting
from datadiet.events.salts import Salts
from datadiet.events.sanitization import Sanitization
from datadiet.inputs import settings as rules
from datadiet.inputs.files import Ledger
from datadiet.store import files, policy, recovery
from datadiet.store.build import Build
from datadiet.store.catalog import write_catalogs
from datadiet.store.engine import Engine
from datadiet.store.expiry import (
    GRACE,
    check_retention,
    expire,
    is_logged,
    last_expired_day,
)
from datadiet.store.home import Home
from datadiet.store.ingest import Ingest
from datadiet.store.jobs import Planner
from datadiet.store.models import Model
from python_udfs.errors import DietError

WRITING_COMMANDS = ("run", "build", "retry")
# Storages whose job depends on the allow-list, and not on the names of parts alone.
BY_EVENT_TABLE = {"allow_list": Sanitization, "edit_counts": EditCounting}


class Run:
    def __init__(
        self, engine: Engine, command: str, given: Mapping[str, Any], models: Mapping[str, Model]
    ) -> None:
        self.engine, self.command, self.given, self.models = engine, command, given, models
        self.home, self.now = Home(), datetime.now(UTC)
        self.writes = command in WRITING_COMMANDS
        self.notes: list[str] = []
        self.turns: dict[str, Any] = {}
        self.unfinished = {model.name for model in self.stored_models()}
        self.written: dict[str, set[str]] = {}

    def open(self) -> None:
        self.home.open(create=self.writes)
        if self.writes:
            self.expire()
        self.ledger = Ledger(self.home)  # One for all inputs, which load side by side.
        self.planner = Planner(self.home, self.models, rules.check(self.given), self.now)
        if self.writes:
            if offences := policy.model_offences(self.models):
                raise DietError("The models break the privacy policy: " + "; ".join(offences))
            self.hold_release_period()
            self.prepare_tables()
        elif not policy.model_offences(self.models):
            self.require_a_run()
        if self.command != "run":
            for model in self.stored_models():
                self.show(model)

    def close(self, error_count: int) -> None:
        try:
            if self.writes:
                self.home.state["has_succeeded"] |= not error_count
                if not self.unfinished:
                    self.home.state["finished_batch"] = self.home.state["batch"]
                    self.home.state["first_open_day"] = f"{self.planner.closed_by:%Y-%m-%d}"
                self.remember_periods()
                self.ledger.settle(self.unfinished)
                write_catalogs(self.home, self.models)
                files.remove(self.home.stage)
        finally:
            self.home.close()

    def stored_models(self) -> list[Model]:
        return [model for model in self.models.values() if model.materialized == "stored"]

    def declared_models(self) -> list[Model]:
        """Those whose tables exist, with their columns, before they have any rows."""
        late = ("scratch", "snapshot", "allow_list")
        return [model for model in self.stored_models() if model.storage not in late]

    def require_a_run(self) -> None:
        """The gate must not pass by testing nothing."""
        tables = [self.planner.table(model.name) for model in self.declared_models()]
        if not self.home.state["has_succeeded"] and not any(table.parts for table in tables):
            raise DietError(
                f"No run has succeeded in {self.home.path}, so there is nothing to test."
            )
        for table in tables:
            if not table.schema_file.exists():
                raise DietError(f"The table {table.folder} does not exist. Run first.")

    def expire(self) -> None:
        rules.refuse_misspelling("retention_days", self.given)
        retention_days = rules.check_one("retention_days", self.given["retention_days"])
        for model in self.stored_models():
            check_retention(self.home, model, retention_days)
        self.remember_periods()
        if days := expire(self.home, retention_days, self.now):
            self.notes.append(f"Expired the private rows of {days} day{'s' * (days != 1)}.")
        recovery.undo_unpublished(self.home, self.models)
        recovery.reopen_unsettled(
            self.home, self.models, last_expired_day(retention_days, self.now)
        )
        if quarters := Salts(self.home).destroy_old(retention_days, self.now, GRACE):
            self.notes.append(f"Destroyed the salt of {', '.join(quarters)}.")

    def remember_periods(self) -> None:
        for model in self.stored_models():
            if model.storage in ("ingest", "release") and model.zone == "private":
                self.home.seen(self.home.table(model.zone, model.name))
        self.home.save()

    def hold_release_period(self) -> None:
        state, wanted = self.home.state, self.planner.settings["release_period"]
        held = state.get("release_period", wanted)
        requests = (m for m in self.stored_models() if m.meta.get("input") == "webrequest_path")
        if held != wanted and any(state["seen"].get(model.name) for model in requests):
            raise DietError(
                f"This home holds requests by the {held}, so release_period cannot become "
                f"{wanted}: two cuts of one day could be subtracted. Set release_period: {held} "
                "or use a new home."
            )
        state["release_period"] = wanted

    def prepare_tables(self) -> None:
        """Declare each table, and undo the commits that a crash cut short."""
        for model in self.declared_models():
            table = self.planner.table(model.name)
            table.declare(model.schema)
            if model.storage == "companion":
                undone = table.parts - self.planner.table(model.owner).parts
            elif model.storage == "refresh":
                undone = table.parts - set(table.latest().values())
            else:
                continue
            for part in undone:
                table.drop(part, self.home.stage)
                files.remove(self.home.scratch / model.owner)

    def start(self, name: str) -> Build | None:
        """The next piece of work for a model, if it has any."""
        model = self.models[name]
        if model.storage == "ingest":
            ingest = Ingest(self.planner, self.engine, model, self.ledger, self.notes)
            return ingest if ingest.new else None
        if model.storage in BY_EVENT_TABLE:
            turn = BY_EVENT_TABLE[model.storage](self.planner, self.engine, model, self.notes)
            self.turns[name] = turn
            return turn if turn.job.writes else None
        check_retention(self.home, model, self.planner.settings["retention_days"])
        job = self.planner.job(model)
        if job.given_up and "needs_retention" in model.meta and is_logged(self.home, model):
            self.notes.append(
                f"{name} leaves out {', '.join(period[:7] for period in job.given_up)}: some "
                "of its days expired before it was counted."
            )
        if not job.writes:
            return None
        build = Build(self.planner, self.engine, model, job)
        if parent := build.unbuilt_parent():
            self.notes.append(f"{name} waits for {parent}, which this run did not build.")
            return None
        if "if_empty" in model.meta:
            self.written[name] = {part.period for part in job.writes}
        return build

    def finish(self, name: str) -> None:
        self.unfinished.discard(name)
        if written := self.written.pop(name, None):
            table = self.planner.table(name)
            folders = [table.path(part) for part in table.parts if part.period in written]
            found = (file for folder in folders for file in files.parquet_files(folder))
            if not any(pq.read_metadata(file).num_rows for file in found):
                self.notes.append(self.models[name].meta["if_empty"])
        if self.command != "run":
            self.show(self.models[name])

    def show(self, model: Model) -> None:
        """Give dbt a view of the whole table, for tests and ad hoc queries."""
        table = self.home.table(model.zone, model.name)
        if table.schema_file.exists():
            self.engine.show_table(model.name, table.folder)
        elif model.storage == "scratch":
            self.engine.show_no_rows(model.name, model.schema)
