"""What a stored model has left to do, worked out from the names of parts alone."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from datadiet.store import periods
from datadiet.store.home import Home
from datadiet.store.models import Model
from datadiet.store.tables import Part, Table


@dataclass
class Job:
    """The parts to write, at most one for each period, and the parts of parents to read."""

    writes: list[Part] = field(default_factory=list)
    reads: Callable[[Part], bool] = lambda part: False
    reads_history: Callable[[Part], bool] = lambda part: False
    stamp: str = ""
    given_up: list[str] = field(default_factory=list)  # Periods that can never be released.


def stamp_of(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:10]


def one_for_each_period(parts: Iterable[Part]) -> list[Part]:
    """Rows are told apart by their period, so further parts of one wait for another pass."""
    return list({periods.key(p.period): p for p in sorted(parts, reverse=True)}.values())


@dataclass
class Planner:
    home: Home
    models: Mapping[str, Model]
    settings: Mapping[str, Any]
    now: datetime

    @property
    def closed_by(self) -> datetime:
        return self.now - timedelta(hours=self.settings["release_delay_hours"])

    def table(self, name: str) -> Table:
        return self.home.table(self.models[name].zone, name)

    def job(self, model: Model) -> Job:
        owner = self.models[model.owner]
        plan = {"release": self.release, "follow": self.follow, "refresh": self.refresh}
        return plan.get(owner.storage, self.snapshot)(owner)

    def release(self, model: Model) -> Job:
        """Each closed period with rows that no release covers gets one. The first is its
        release proper, and later ones are supplements."""
        table, length = self.table(model.name), self.length(model)
        released, sealed = self.home.seen(table), self.closed_for_good(model)
        waiting = defaultdict(list)
        for part in self.table(model.meta["follows"]).parts:
            period = periods.enclosing(part.period, length)
            if periods.is_dated(part.period) and part.number > released.get(period, 0):
                waiting[period].append(part)
        due = [
            p
            for p in sorted(waiting)
            if p not in sealed and periods.end(p, length) <= self.closed_by
        ]
        covered = {part for period in due for part in waiting[period]}
        number, due_periods = max((part.number for part in covered), default=0), set(due)
        return Job(
            writes=[Part(period, number) for period in due],
            reads=covered.__contains__,
            reads_history=lambda part: (
                periods.is_dated(part.period)
                and periods.enclosing(part.period, length) in due_periods
                and part not in covered
            ),
            stamp=stamp_of(sorted(covered), self.settings),
            given_up=sorted(sealed.intersection(waiting) - released.keys()),
        )

    def closed_for_good(self, model: Model) -> set[str]:
        """Periods whose release has expired, or some of whose rows have: a month without its
        first days would be counted too low."""
        expired = self.home.sealed(self.table(model.meta["follows"]))
        partial = {periods.enclosing(p, self.length(model)) for p in expired if periods.is_dated(p)}
        return partial | self.home.sealed(self.table(model.name))

    def follow(self, model: Model) -> Job:
        """One part for each part of the table it follows, under the same name."""
        lacking = self.table(model.meta["follows"]).parts - self.table(model.name).parts
        writes = one_for_each_period(lacking)
        return Job(writes, set(writes).__contains__, stamp=stamp_of(writes, self.settings))

    def refresh(self, model: Model) -> Job:
        """One part for each period, written anew when rows arrive within its window of days.

        Numbers only grow, so expiry never makes a part stale.
        """
        source, current = self.table(model.meta["follows"]), self.table(model.name).latest()
        watched = [source, *map(self.table, model.meta.get("watches", []))]
        latest = [table.latest() for table in watched]
        sealed = self.home.sealed(source)
        stamps = [self.settings[name] for name in model.meta.get("stamped_by", [])]
        stamp = stamp_of(stamps) if stamps else ""
        stale = []
        for period in latest[0]:
            window = self.window(model, period)
            number = sum(max(n[p].number if p in n else 0 for p in window) for n in latest)
            old = current.get(period)
            if old is None:
                stale.append(Part(period, number, stamp))
            elif (number > old.number or stamp != old.stamp) and sealed.isdisjoint(window):
                stale.append(Part(period, max(number, old.number), stamp))
        writes = one_for_each_period(stale)
        needed = {period for part in writes for period in self.window(model, part.period)}
        return Job(
            writes, lambda part: part.period in needed, stamp=stamp_of(writes, self.settings)
        )

    def snapshot(self, model: Model) -> Job:
        """The whole table anew in each run, while the setting that it needs is given."""
        number = max((part.number for part in self.table(model.name).parts), default=0) + 1
        wanted = self.settings[model.meta["needs"]]
        return Job([Part(periods.undated(self.now), number)] if wanted else [])

    def length(self, model: Model) -> str:
        return model.meta.get("period") or self.settings["release_period"]

    @staticmethod
    def window(model: Model, period: str) -> list[str]:
        if "window" not in model.meta or not periods.is_dated(period):
            return [period]
        first, last = model.meta["window"]
        start = periods.start(period)
        return [periods.name(start + timedelta(days=day)) for day in range(first, last + 1)]
