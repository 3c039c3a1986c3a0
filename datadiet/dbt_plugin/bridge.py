"""The Python that macros can call, as `adapter.datadiet`, on either engine."""

import functools
import threading
from collections.abc import Mapping
from typing import Any

from dbt_common.exceptions import DbtRuntimeError

from datadiet.events import gate
from datadiet.inputs import log_formats, settings
from datadiet.store import periods, policy
from datadiet.store.engine import Engine
from datadiet.store.models import read_models
from datadiet.store.run import Run
from python_udfs.errors import DietError


class Bridge:
    """Holds the run in progress. Python models reach the engine and the settings through it."""

    engine: Engine
    run: Run | None = None

    def setting_names(self) -> list[str]:
        return list(settings.RULES)

    def open(self, command: str, given: Mapping[str, Any], nodes: Mapping[str, Any]) -> Run:
        self.abandon()
        self.run = Run(self.engine, command, given, read_models(nodes))
        try:
            self.run.open()
        except BaseException:
            self.abandon()
            raise
        return self.run

    def close(self, error_count: int) -> list[str]:
        """End the run, and return what it has to tell the user."""
        run, self.run = self.run, None
        if run is None:
            return []
        run.close(error_count)
        return run.notes

    def abandon(self) -> None:
        run, self.run = self.run, None
        if run:
            run.home.close()

    def current_run(self) -> Run:
        if self.run is None:
            raise DietError("Stored models are built only by `dbt run`, `build` and `retry`.")
        return self.run

    def release_number(self, name: str) -> int:
        if self.run is None or not self.run.writes:
            return 0
        writes = self.run.planner.job(self.run.models[name]).writes
        return writes[0].number if writes else 0

    def due_periods(self, name: str) -> list[str]:
        """The starts of the periods that a model has yet to write."""
        if self.run is None or not self.run.writes:
            return []
        writes = self.run.planner.job(self.run.models[name]).writes
        return [f"{periods.start(part.period):%Y-%m-%d %H:%M:%S}" for part in writes]

    def offences(self) -> list[str]:
        run = self.run
        return (
            policy.model_offences(run.models) + policy.file_offences(run.home, run.models)
            if run
            else []
        )

    def event_offences(self) -> list[str]:
        run = self.run
        return gate.offences(run.home, run.planner.settings, self.engine.map_pieces) if run else []

    def log_format(self, name: str) -> log_formats.LogFormat:
        return log_formats.compile_format(name)

    def setting(self, name: str) -> Any:
        return self.current_run().planner.settings[name]


BRIDGE = Bridge()
ONE_THREAD = threading.RLock()


def call(adapter: object, target: object, method: str, *args: Any) -> Any:
    """Call a method, and show the errors that are meant for users without a traceback."""
    try:
        with ONE_THREAD:
            return getattr(target or BRIDGE, method)(*args)
    except (DietError, OSError) as error:
        raise DbtRuntimeError(str(error)) from None


def install(adapter_class: Any, engine: Engine) -> None:
    BRIDGE.engine = engine
    adapter_class.datadiet = functools.partialmethod(call)
    adapter_class._available_ |= {"datadiet"}
