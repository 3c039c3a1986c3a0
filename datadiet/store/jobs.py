"""What a stored model has left to do, worked out from the parts on disk alone."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from datadiet.store import periods
from datadiet.store.expiry import last_expired_day
from datadiet.store.home import Home
from datadiet.store.models import Model
from datadiet.store.tables import Part, Table


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:10]


def one_for_each_period(parts: Iterable[Part]) -> list[Part]:
    """Rows are told apart by `period_start`, so further undated parts wait for another pass."""
    parts = sorted(parts)
    undated = [part for part in parts if not periods.is_dated(part.period)]
    return [part for part in parts if periods.is_dated(part.period)] + undated[:1]


@dataclass
class Job:
    """The parts to write. Of a growing table's parents, `done` has the last number that each
    period has read already."""

    writes: list[Part] = field(default_factory=list)
    done: Mapping[str, int] = field(default_factory=dict)
    key: str = ""  # Scratch rows are of use only to a job with the same key.
    given_up: list[str] = field(default_factory=list)  # Periods that can never be released.

    @property
    def periods(self) -> set[str]:
        return {part.period for part in self.writes}


@dataclass
class Planner:
    home: Home
    models: Mapping[str, Model]
    settings: Mapping[str, Any]
    now: datetime
    # For an input with a file that is still being written: since when its periods may lack rows.
    held_back: dict[Model, datetime] = field(default_factory=dict)

    @property
    def last_expired_day(self) -> str:
        return last_expired_day(self.settings["retention_days"], self.now)

    def table(self, name: str) -> Table:
        return self.home.table(self.models[name].zone, name)

    def length(self, model: Model) -> str:
        """How long a model's periods are: as it says, or else as its parents' shortest."""
        model = model.owner
        lengths = map(self.length, [] if "period" in model.meta else model.inputs)
        default = model.meta.get("period") or self.settings["release_period"]
        return min(lengths, key=periods.LENGTHS.index, default=default)

    def is_closed(self, period: str, model: Model) -> bool:
        closed_by = self.now - timedelta(hours=self.settings["release_delay_hours"])
        limits = [closed_by, *(self.held_back.get(load, closed_by) for load in model.loads)]
        return periods.is_dated(period) and periods.end(period, self.length(model)) <= min(limits)

    def lost(self, model: Model) -> set[str]:
        """The periods that lasting tables were made from, and whose rows the model has no more."""
        made = {
            part.period
            for later in (model.descendants if model.loads == [model] else model.repeaters)
            if later.zone != "private" and (later.grows or model.storage == "ingest")
            if self.length(later) == self.length(model)
            for part in self.table(later.name).parts
        }
        return made - self.table(model.name).latest().keys()

    def lost_inputs(self, model: Model, length: str) -> set[str]:
        if model.is_rollup:
            return set()
        lost = (self.lost(load) | self.never_counted(load) for load in model.loads)
        return {periods.enclosing(period, length) for some in lost for period in some}

    def never_counted(self, load: Model) -> set[str]:
        """The periods whose rows expired before anything was made of them, and are not back."""
        expired = self.home.state.get("never_counted", {}).get(load.name, [])
        holders = [load.name, load.meta["counted_in"]] if expired else []
        return set(expired).difference(*(self.table(name).latest() for name in holders))

    def numbers(self, parents: Iterable[Model], length: str) -> dict[str, int]:
        """The highest number that each period has in any of `parents`."""
        found: dict[str, int] = defaultdict(int)
        for part in (part for parent in parents for part in self.table(parent.name).parts):
            period = periods.enclosing(part.period, length)
            found[period] = max(found[period], part.number)
        return found

    def visible(
        self, job: Job, model: Model, parent: Model, window: list[int] | None = None
    ) -> set[Part]:
        """A parent's parts in the job's periods, or in the days around them."""
        if not (model.owner.has_periods and parent.has_periods):
            return self.table(parent.name).parts
        length = periods.longest("day" if window else self.length(model), self.length(parent))
        around = (periods.days_around(p, window) if window else [p] for p in job.periods)
        wanted = {periods.enclosing(period, length) for some in around for period in some}
        parts = self.table(parent.name).parts
        return {part for part in parts if periods.enclosing(part.period, length) in wanted}
