"""The kinds of stored model that are made from other models. `ingest.py` has the fourth."""

from collections import Counter, defaultdict
from collections.abc import Callable

from datadiet.store import files, periods
from datadiet.store.build import Build
from datadiet.store.expiry import GRACE
from datadiet.store.jobs import Job, Planner, digest, one_for_each_period
from datadiet.store.models import Model
from datadiet.store.tables import Part


class Release(Build):
    """Each closed period's new rows, once. Rows that come later form a supplement."""

    @staticmethod
    def plan(planner: Planner, model: Model, redo: bool = False) -> Job:
        length, growing = planner.length(model), [p for p in model.inputs if p.grows]
        done = planner.numbers(model.tables, length)
        loaded = planner.numbers(model.loads, length)
        takes_late_rows = model.meta.get("supplements", bool(growing))
        waiting = {
            p for p, n in loaded.items() if p not in done or (takes_late_rows and n > done[p])
        }
        waiting = {period for period in waiting if planner.is_closed(period, model)}
        # A month without its first days would be too low, and a period released twice too high.
        lost = waiting and planner.lost_inputs(model, length) | planner.lost(model)
        read = planner.numbers(growing, length)
        due = sorted(waiting - lost)
        return Job(
            writes=[Part(period, max(loaded[period], read[period])) for period in due],
            done=done,
            key=digest([(period, loaded[period]) for period in due], planner.settings),
            given_up=sorted((waiting & lost) - done.keys()),
        )


class Derived(Build):
    """A function of its parents. A period is redone when theirs changes, but a sum only grows."""

    @property
    def may_have_more(self) -> bool:
        return self.model.has_periods and not all(map(periods.is_dated, self.job.periods))

    @staticmethod
    def plan(planner: Planner, model: Model, redo: bool = False) -> Job:
        length = planner.length(model)
        if not model.has_periods:
            return Job([Part(periods.undated(planner.now), 0)])
        if not model.grows:
            return Derived.plan_redoing(planner, model, redo)
        done = planner.numbers([model], length)
        read = planner.numbers([parent for parent in model.inputs if parent.grows], length)
        writes = one_for_each_period(Part(p, n) for p, n in read.items() if n > done.get(p, -1))
        return Job(writes, done, digest(writes, planner.settings))

    @staticmethod
    def plan_redoing(planner: Planner, model: Model, redo: bool) -> Job:
        length, window = planner.length(model), model.meta.get("window")
        numbers = Counter[str]()
        for parent in model.inputs:
            if periods.longest(length, planner.length(parent)) == length:
                numbers.update(planner.numbers([parent], length))
        version, lost = versions(planner, model), planner.lost_inputs(model, length)
        lost_days = {periods.enclosing(period, "day") for period in lost}
        current, stale = planner.table(model.name).latest(), []
        for period in numbers.keys() - lost:
            new, old = Part(period, numbers[period], version(period)), current.get(period)
            # Without some of the days that it rests on, only new rows of its own redo a period.
            is_whole = not window or lost_days.isdisjoint(periods.days_around(period, window))
            is_changed = not old or new.number > old.number or (is_whole and (redo or new != old))
            if old and is_final(planner, model, period, lost_days):
                continue
            if is_changed and (planner.is_closed(period, model) or not model.meta.get("closed")):
                stale.append(new)
        writes = one_for_each_period(stale)
        return Job(writes, key=digest(writes, planner.settings))


def is_final(planner: Planner, model: Model, period: str, lost_days: set[str]) -> bool:
    """Once a day that it rests on has expired, a period could only be redone worse. But a release
    needs all new rows, and a period that has just ended may have been made from only some."""
    ended = periods.is_dated(period) and periods.end(period, planner.length(model))
    if not (lost_days and ended) or planner.now - ended < GRACE:
        return False
    return any(
        day in lost_days and day[:10] <= planner.last_expired_day
        for source in (model, *model.ancestors)
        if "window" in source.meta and not source.feeds_a_release
        for day in periods.days_around(period, source.meta["window"])
    )


def versions(planner: Planner, model: Model) -> Callable[[str], str]:
    """For each period, a digest of the parts and settings that its rows would be made from."""
    window, made_from = model.meta.get("window"), defaultdict(list)
    unit = "day" if window else periods.longest(*map(planner.length, [model, *model.inputs]))
    for parent in model.inputs:
        for part in sorted(planner.table(parent.name).parts):
            made_from[periods.enclosing(part.period, unit)].append(part)
    settings = [planner.settings[name] for name in model.meta.get("settings", [])]
    digests = {period: digest(parts, settings) for period, parts in made_from.items()}
    if window:
        return lambda period: digest(*map(digests.get, periods.days_around(period, window)))
    return lambda period: digests[periods.enclosing(period, unit)]


class Scratch(Build):
    """Rows for another model's job. They wait aside until that commits, and then are removed or,
    for a further table of a release, committed with it."""

    def commit(self) -> None:
        for other in set(self.scratch.parent.glob("*")) - {self.scratch}:
            files.remove(other)
        files.remove(self.scratch / self.model.name)
        files.move_into_place(self.stage, self.scratch / self.model.name)
        self.discard()
