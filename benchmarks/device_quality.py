"""The device-ID filter on 20 million visits: two weeks of CSV files at once, then one more day."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.harness import PROGRAMS, Result, fresh, timed_run
from datadiet.demo.visits import Simulation, write_days

DEVICES = 325_000
DAYS = 14


def measure(work: Path) -> Iterator[Result]:
    visits, home = fresh(work / "visits"), work / "visits-home"
    end = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    total = write_days(visits, Simulation(DEVICES, DAYS + 1, seed=1), end)
    last = max(visits.iterdir())
    with last.open() as rows:
        last_count = sum(1 for _ in rows) - 1

    settings = {"device_visits_path": str(visits)}
    for program in PROGRAMS:
        held_back = last.rename(visits / "_last")
        name = f"Device filter: {total - last_count:,} visits in {DAYS} CSV files, `{program}`"
        yield Result(name, timed_run(program, settings, fresh(home)))
        held_back.rename(last)
        name = f"Device filter: the next day's {last_count:,}, `{program}`"
        yield Result(name, timed_run(program, settings, home))
