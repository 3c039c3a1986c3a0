"""One dbt invocation's hold on the home, from `on-run-start` to `on-run-end`."""

from collections.abc import Callable, Mapping
from typing import Any

from datadiet.store import files, migration, policy, schemas
from datadiet.store.build import Build
from datadiet.store.catalog import write_catalogs
from datadiet.store.engine import Engine
from datadiet.store.jobs import Job, Planner
from datadiet.store.kinds import Derived, Release, Scratch
from datadiet.store.models import Model
from datadiet.store.narrowing import unquoted
from python_udfs.errors import DietError

KINDS: dict[str, type[Build]] = {"release": Release, "derived": Derived, "scratch": Scratch}


class Run:
    """`areas` has the classes that plan for themselves, by a model's `input` or `storage`."""

    def __init__(
        self, engine: Engine, planner: Planner, command: str, areas: Mapping[str, type[Build]]
    ) -> None:
        self.engine, self.planner, self.command = engine, planner, command
        self.home, self.models, self.writes = planner.home, planner.models, command != "test"
        self.kinds = KINDS | dict(areas)
        self.stored = [model for model in self.models.values() if model.is_stored]
        self.notes: list[str] = []
        self.problems: list[str] = []  # The run does all else, and then fails with these.
        self.builds: dict[str, Build] = {}  # The latest of each model.
        self.ready: dict[str, Build | None] = {}
        self.project_version = ""  # A digest of all macros and models.
        self.staged: dict[str, Build] = {}  # Those that have yet to commit.
        self.finished: set[str] = set()
        self.to_redo: set[Model] = set()
        self.shared: dict[str, Any] = {}  # What an area's builds have in common.
        self.at_close: list[Callable[[], None]] = []

    def open(
        self, is_full_refresh: bool, rules: migration.Rules, say: Callable[[str], None]
    ) -> None:
        offences = policy.model_offences(self.models, self.kinds.keys())
        if offences and self.writes:
            raise DietError("The models break the privacy policy: " + "; ".join(offences))
        if not offences:
            migration.migrate(self.home, self.models, rules, say)
            self.hold_release_period()
            self.prepare_tables()
        if not self.writes and not self.home.state["has_succeeded"] and not self.home.has_parts():
            raise DietError(
                f"No run has succeeded in {self.home.path}, so there is nothing to test."
            )
        if is_full_refresh:
            self.to_redo = {model for model in self.stored if not model.grows}
            self.notes.append(
                "--full-refresh redoes derived models where their parents still have the rows. It "
                "does not load files again, and it leaves releases, sums and public/ as they are."
            )
        for model in sorted(self.models.values(), key=lambda model: model.depth):
            self.show(model)

    def close(self, error_count: int) -> None:
        if self.writes:
            self.home.state["has_succeeded"] |= not error_count
            for finish in self.at_close:
                finish()
            self.home.save()
        if self.writes or "catalogs" not in self.home.state:
            self.notes += write_catalogs(self.home, self.models)
        files.remove(self.home.stage)

    def hold_release_period(self) -> None:
        state, wanted = self.home.state, self.planner.settings["release_period"]
        held = state.get("release_period", wanted)
        loads = (m for m in self.stored if m.meta.get("input") == "webrequest_path")
        if held != wanted and any(
            self.planner.table(m.name).parts for load in loads for m in (load, *load.descendants)
        ):
            if self.writes:
                raise DietError(
                    f"This home holds requests by the {held}, so release_period cannot become "
                    f"{wanted}: two cuts of one day could be subtracted. Set release_period: "
                    f"{held} or use a new home."
                )
            self.planner.settings = {**self.planner.settings, "release_period": held}
        elif self.writes:
            state["release_period"] = wanted

    def prepare_tables(self) -> None:
        """Declare each table. A change that old rows cannot follow is refused before any other."""
        declared = [
            (self.planner.table(model.name), model, model.schema)
            for model in self.stored
            if model.schema and model.storage != "scratch" and not model.has_tables_of_its_own
        ]
        if found := [why for arguments in declared for why in schemas.refusals(*arguments)]:
            raise DietError(
                f"{'; '.join(found)}. Nothing was changed. Or give the model a new name."
            )
        for arguments in declared:
            schemas.conform(*arguments)
        # So that `forget` needs no dbt project, and knows a table that no model writes any more.
        self.home.state.setdefault("tables", {}).update(
            {
                model.name: {
                    "kinds": {column.name: column.kind for column in model.columns},
                    "order": model.meta.get("order", []),
                    "period": self.planner.length(model),
                }
                for model in self.stored
                if model.storage != "scratch"
            }
        )

    def kind(self, model: Model) -> type[Build]:
        return self.kinds[model.meta.get("input", model.storage)]

    def job(self, model: Model) -> Job:
        owner = model.owner
        if "needs" in owner.meta and not self.planner.settings[owner.meta["needs"]]:
            return Job()
        return self.kind(owner).plan(self.planner, owner, owner in self.to_redo)

    def is_idle(self, name: str) -> bool:
        """Whether a model's SQL is needless in this run. A job that it finds waits for `start`."""
        model = self.models.get(name)
        if model is None or not model.is_stored:
            return model is not None and model.storage == "ephemeral"
        self.ready[name] = self.next_build(model)
        if (build := self.ready[name]) and build.is_void:
            build.check_contract()
            self.commit(build)
            self.ready[name] = None
        return not self.ready[name] and self.has_its_columns(model)

    def has_its_columns(self, model: Model) -> bool:
        if model.schema or model.node["language"] != "sql":
            return True
        is_current = self.home.state.get("described", {}).get(model.name) == self.project_version
        return is_current and self.planner.table(model.name).schema_file.exists()

    def start(self, name: str, code: str) -> Build | None:
        """The next piece of work for a model, if it has any."""
        model = self.models[name]
        if model.storage == "view":
            self.engine.describe(f"(\n{Build(self, model, Job()).narrow(code)}\n)")
            self.home.state.setdefault("views", {})[name] = unquoted(code)
            return None
        build = self.ready.pop(name) if name in self.ready else self.next_build(model)
        if not self.has_its_columns(model):  # Its table takes them from its SQL, job or no job.
            (build or Build(self, model, Job())).query(code)
            self.home.state.setdefault("described", {})[name] = self.project_version
        return build

    def next_build(self, model: Model) -> Build | None:
        name, last = model.name, self.builds.get(model.name)
        if last and (name in self.staged or not last.may_have_more):
            return None
        policy.check_retention(self.home, model, self.planner.settings["retention_days"])
        job = self.job(model)
        if job.given_up and "needs_retention" in model.meta and policy.is_logged(self.home, model):
            self.notes.append(
                f"{name} leaves out {', '.join(period[:7] for period in job.given_up)}: some "
                "of its days expired before it was counted."
            )
        build = (self.kind(model) if model.owner is model else Scratch)(self, model, job)
        if not build.has_work:
            return None
        if parent := self.unbuilt_parent(build):
            self.notes.append(f"{name} waits for {parent.name}, which this run did not build.")
            return None
        self.builds[name] = build
        return build

    def unbuilt_parent(self, build: Build) -> Model | None:
        """One that has yet to do its share, as when `--select` left it out."""
        model = build.model
        for parent in sorted(model.ancestors, key=lambda parent: parent.name):
            if parent.owner is model.owner:
                if not (build.scratch / parent.name).exists():
                    return parent
                continue
            # A model that is redone when a release comes need not wait for one.
            matters = model.owner.grows or parent.owner.storage != "release"
            if matters and parent.name not in self.finished and self.job(parent).writes:
                return parent
        return None

    def commit(self, build: Build) -> None:
        self.to_redo.discard(build.model)
        partner = self.models.get(build.model.meta.get("commits_with", ""))
        if not (partner and self.job(partner).writes):
            build.commit()

    def finish(self, name: str) -> None:
        model, build = self.models[name], self.builds.get(name)
        if build or not model.is_stored or not self.job(model).writes:
            self.finished.add(name)
        if build and "if_empty" in model.meta and not build.table.files_of(set(build.job.writes)):
            self.notes.append(model.meta["if_empty"])
        self.show(model)

    def show(self, model: Model) -> None:
        """Give dbt a view of the whole table, for tests. A plain run needs only users' views."""
        if model.storage == "view" and (code := self.home.state.get("views", {}).get(model.name)):
            if self.command != "run":
                self.engine.show_query(model.name, code)
        elif model.is_stored and self.command != "run":
            table = self.planner.table(model.name)
            if table.schema_file.exists():
                self.engine.show_table(model.name, table.folder)
            elif model.schema:
                self.engine.show_query(
                    model.name, f"select * from {self.engine.no_rows(model.schema)}"
                )
