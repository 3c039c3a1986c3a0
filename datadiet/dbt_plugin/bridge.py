"""The Python that macros can call, as `adapter.datadiet`, on either engine."""

import csv
import difflib
import functools
import pkgutil
import threading
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
from dbt_common.exceptions import DbtRuntimeError

from datadiet.dbt_plugin import audit, idle, upkeep
from datadiet.events import gate
from datadiet.events.edit_counts import EditCounting
from datadiet.events.load import EventLoad
from datadiet.events.sanitization import Sanitization
from datadiet.inputs import settings
from datadiet.inputs.load import RequestLoad, VisitLoad
from datadiet.store import forgotten, periods, policy
from datadiet.store.build import Build
from datadiet.store.engine import Engine
from datadiet.store.home import Home
from datadiet.store.jobs import Planner, digest
from datadiet.store.migration import Rules
from datadiet.store.models import read_models
from datadiet.store.run import Run
from python_udfs.errors import DietError
from python_udfs.functions import FUNCTIONS

# The builds that plan for themselves, by a model's `input` or `storage`.
AREAS: dict[str, type[Build]] = {
    "webrequest_path": RequestLoad,
    "device_visits_path": VisitLoad,
    "events_path": EventLoad,
    "allow_list": Sanitization,
    "edit_counts": EditCounting,
}


def seed_files(project: Path) -> dict[str, Path]:
    """dbt's database starts empty, so the engine loads them. A project's own come last and win."""
    found = [*project.glob("dbt_packages/*/seeds/**/*.csv"), *project.glob("seeds/**/*.csv")]
    return {path.stem: path for path in found}


def sql_functions() -> dict[str, Callable[[pa.Array], pa.Array]]:
    return {**FUNCTIONS, forgotten.FUNCTION: ForgottenNow()}


class ForgottenNow:
    """The function of the run in progress. Sent to a Spark executor, it takes that along."""

    def function(self) -> Callable[[pa.Array], pa.Array]:
        return forgotten.Forgotten.of(BRIDGE.run.home.state if BRIDGE.run else {}).function

    def __call__(self, values: pa.Array) -> pa.Array:
        return self.function()(values)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial, (self.function(),)


class Bridge:
    """Holds the run in progress. Python models reach the engine and the settings through it."""

    engine: Engine
    run: Run | None = None

    def setting_names(self) -> list[str]:
        return list(settings.RULES)

    def open(
        self,
        flags: Mapping[str, Any],
        given: Mapping[str, Any],
        patterns: Mapping[str, str],
        ref: Any,
        log: Any,
    ) -> None:
        """`ref` and `log` are dbt's. The first knows the manifest."""
        self.abandon()
        home, models = Home(), read_models(ref.manifest.flat_graph)
        self.project, self.vars = Path(ref.config.project_root), flags.get("vars") or {}
        if ref.config.project_name != "datadiet":  # A user's project has vars of its own.
            given = {
                n: v
                for n, v in given.items()
                if difflib.get_close_matches(n, settings.RULES, cutoff=0.9)
            }
        say = functools.partial(log, info=True)
        for model in models.values():  # So that a user's plain SQL file needs no configuration.
            if model.node["config"]["materialized"] in ("view", "table"):
                ref.manifest.nodes[model.node["unique_id"]].config.materialized = "stored"
        home.lock(create=flags["which"] != "test")
        try:
            if flags["which"] == "test":
                home.read_state()
            else:
                upkeep.expire(home, given, models, say)
            planner = Planner(home, models, settings.check(given), datetime.now(UTC))
            self.run = Run(self.engine, planner, flags["which"], AREAS)
            macros = [macro.macro_sql for macro in ref.manifest.macros.values()]
            self.run.project_version = digest(macros, [m.node["checksum"] for m in models.values()])
            rules = Rules(protected_countries(given, self.project), planner.settings, **patterns)
            self.run.open(bool(flags.get("full_refresh")), rules, say)
        except BaseException:
            self.run = None
            home.close()
            raise

    def close(self, error_count: int) -> Run | None:
        """End the run. It has what to tell the user."""
        try:
            if run := self.run:
                run.close(error_count)
                if run.writes:
                    idle.remember(run, self.project, self.vars)
            return run
        finally:
            self.abandon()

    def abandon(self) -> None:
        run, self.run = self.run, None
        if run:
            run.home.close()

    def current_run(self) -> Run:
        if self.run is None:
            raise DietError("Stored models are built only by `dbt run`, `build` and `retry`.")
        return self.run

    def setting(self, name: str) -> Any:
        return self.current_run().planner.settings[name]

    def floor(self) -> int:
        """The fewest networks behind a row of a user's mart, unless it says otherwise."""
        return max(self.setting("min_ips"), self.setting("min_page_ips")) if self.run else 0

    def release_number(self, name: str) -> int:
        writes = self.run.job(self.run.models[name]).writes if self.run and self.run.writes else []
        return max((part.number for part in writes), default=0)

    def due_periods(self, name: str) -> list[str]:
        """The starts of the periods that a model has yet to write."""
        writes = self.run.job(self.run.models[name]).writes if self.run and self.run.writes else []
        return [f"{periods.start(part.period):%Y-%m-%d %H:%M:%S}" for part in writes]

    def tests(self, build: Build, ref: Any) -> list[dict[str, Any]]:
        return list(audit.tests(build, ref))

    def checks(self, kind: str, name: str | None = None) -> list[dict[str, Any]]:
        """For one model's audit, or for the gate: all tables with parts, unless a run is on."""
        if not self.run or (self.run.writes and not name):
            return []
        stored = [m for m in self.run.stored if self.run.planner.table(m.name).parts]
        check = {"sums": audit.sum_check, "identifiers": audit.identifier_check}[kind]
        return list(filter(None, map(check, [self.run.models[name]] if name else stored)))

    def offences(self) -> list[str]:
        if not (run := self.run):
            return []
        zones = [] if run.writes else ["retained", "public"]  # A run's files are on the move.
        in_files = {
            why for zone in zones for why in policy.file_offences(run.home, run.models, zone)
        }
        return policy.model_offences(run.models, run.kinds.keys()) + sorted(in_files)

    def event_offences(self) -> list[str]:
        run = self.run
        return gate.offences(run.home, run.planner.settings, self.engine.map_pieces) if run else []

    def hide_forgotten(self, columns: list[str]) -> list[str]:
        if self.run is None:
            return columns
        lasting = [c for m in self.run.stored if m.zone != "private" for c in m.columns]
        texts = sorted(
            (c for c in lasting if c.type == pa.string()), key=lambda c: c.kind != "listed"
        )
        kinds = {column.name: column.kind for column in texts}
        return forgotten.Forgotten.of(self.run.home.state).hide_columns(columns, kinds)


def protected_countries(given: Mapping[str, Any], project: Path) -> list[str]:
    if given["protected_countries"] is not None:
        return [code.upper() for code in given["protected_countries"]]
    seed = seed_files(project).get("protected_countries")
    return (
        [row["country_code"] for row in csv.DictReader(seed.read_text().splitlines())]
        if seed
        else []
    )


BRIDGE = Bridge()
ONE_THREAD = threading.RLock()


def call(adapter: object, target: object, method: str, *args: Any) -> Any:
    """Call a method, and show the errors that are meant for users without a traceback.

    A method named `package.module:function` is that function, so an area needs none here.
    """
    try:
        with ONE_THREAD:
            found = (
                pkgutil.resolve_name(method) if ":" in method else getattr(target or BRIDGE, method)
            )
            return found(*args)
    except (DietError, OSError) as error:
        raise DbtRuntimeError(str(error)) from None


def install(adapter_class: Any, engine: Engine) -> None:
    BRIDGE.engine = engine
    adapter_class.datadiet = functools.partialmethod(call)
    adapter_class._available_ |= {"datadiet"}
