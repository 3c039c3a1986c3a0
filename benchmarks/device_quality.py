"""The device-ID filter on 20 million visits: two weeks of CSV files at once, then one more day."""

from datetime import UTC, datetime
from pathlib import Path

from benchmarks.harness import BIN, Result, fresh, timed
from datadiet.demo.visits import Simulation, write_days

DEVICES = 325_000
DAYS = 14


def measure(work: Path) -> list[Result]:
    visits, home = fresh(work / "visits"), fresh(work / "visits-home")
    end = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    total = write_days(visits, Simulation(DEVICES, DAYS + 1, seed=1), end)
    last = max(visits.iterdir())
    with last.open() as rows:
        last_count = sum(1 for _ in rows) - 1
    held_back = last.rename(visits / "_last")

    command = (BIN / "datadiet", "run", "--vars", f"device_visits_path: {visits}")
    at_once = timed(*command, home=home)
    held_back.rename(last)
    return [
        Result(f"Device filter: {total - last_count:,} visits in {DAYS} CSV files", at_once),
        Result(f"Device filter: the next day's {last_count:,}", timed(*command, home=home)),
    ]
