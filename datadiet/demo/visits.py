"""Made-up visits to apps: heavy-tailed ordinary devices, and planted faults of every kind.

A device id starts with its kind's position in `KINDS`, which is how a verdict can be scored.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

KINDS = ("ordinary", "new_ids", "constant_id", "too_many_apps", "short_lived", "random_ids")
FAULTY_APPS = 4
DAY_SECONDS = 86400
OPT_OUT = "00000000-0000-0000-0000-000000000000"

Numbers = NDArray[np.int64]


class Simulation:
    """Each method gives the devices, apps and seconds of one kind of visits in a day."""

    def __init__(self, devices: int, days: int, seed: int, apps: int = 2000) -> None:
        self.devices, self.days, self.apps = devices, days, apps
        self.draw = np.random.default_rng(seed)
        self.activity = self.draw.beta(1.6, 1.2, devices)
        self.appetite = np.minimum(self.draw.lognormal(0.5, 0.85, devices), 40)
        self.taste = self.draw.integers(0, 2**31, devices)

    def times(self, count: int) -> Numbers:
        return self.draw.integers(0, DAY_SECONDS, count)

    def ordinary(self, day: int) -> tuple[Numbers, Numbers, Numbers]:
        """People keep to their own few apps, and most of those are the popular ones."""
        active = np.flatnonzero(self.draw.random(self.devices) < self.activity)
        device = active.repeat(1 + self.draw.poisson(self.appetite[active]))
        choice = self.draw.geometric(1 / (1 + self.appetite[device]))
        rank = (self.taste[device] * (2 * choice + 1) ** 3 % 1_000_003) / 1_000_003
        app = (self.apps**rank).astype(np.int64)
        length = self.draw.geometric(0.45, len(device))
        start = self.times(len(device)).repeat(length)
        seconds = start + self.draw.integers(0, 600, len(start))
        return device.repeat(length), app.repeat(length), seconds

    def new_ids(self, day: int) -> tuple[Numbers, Numbers, Numbers]:
        count = FAULTY_APPS * max(120, self.devices // 500)
        device = (day * count + np.arange(count)).repeat(2)
        seconds = self.times(count).repeat(2) + self.draw.integers(0, 300, 2 * count)
        return device, device % FAULTY_APPS, seconds

    def constant_id(self, day: int) -> tuple[Numbers, Numbers, Numbers]:
        device = np.arange(FAULTY_APPS).repeat(1100)
        return device, device, self.times(len(device))

    def too_many_apps(self, day: int) -> tuple[Numbers, Numbers, Numbers]:
        """One bot in six is extreme, which would hide the others from a z-score."""
        bots = np.arange(max(6, self.devices // 850))
        counts = np.where(bots % 6, self.draw.integers(50, 150, len(bots)), self.apps // 2)
        app = np.concatenate([self.draw.permutation(self.apps)[:count] for count in counts])
        return bots.repeat(counts), app, self.times(len(app))

    def short_lived(self, day: int) -> tuple[Numbers, Numbers, Numbers]:
        count = max(10, self.devices // 500)
        device = (day * count + np.arange(count)).repeat(2)
        seconds = self.times(count).repeat(2) + self.draw.integers(0, 60, 2 * count)
        return device, self.draw.integers(1, 20, count).repeat(2), seconds

    def random_ids(self, day: int) -> tuple[Numbers, Numbers, Numbers]:
        """These apps scramble the ids of people who keep coming back."""
        people = FAULTY_APPS * 600
        device = self.draw.integers(0, people, 2 * people)
        return device, device % FAULTY_APPS, self.times(len(device))

    def visits(self, end: datetime) -> Iterator[pa.Table]:
        """A table for each day before `end`."""
        first = np.datetime64((end - timedelta(days=self.days)).replace(tzinfo=None), "s")
        for day in range(self.days):
            tables = []
            for number, kind in enumerate(KINDS):
                device, app, seconds = getattr(self, kind)(day)
                maker = kind if kind.endswith(("_id", "_ids")) else "example"
                opts_out = (device % 50 == 0) & (kind == "ordinary")
                since_first = day * DAY_SECONDS + np.minimum(seconds, DAY_SECONDS - 1)
                columns = {
                    "device_id": pc.if_else(
                        opts_out, OPT_OUT, label(f"{number}ead0000-cafe-4000-8000-", device, 12)
                    ),
                    "app_id": label(f"org.{maker}.app", app, 4),
                    "visited_at": first + since_first.astype("timedelta64[s]"),
                }
                tables.append(pa.table(columns))
            yield pa.concat_tables(tables).sort_by("visited_at")


def label(prefix: str, numbers: Numbers, digits: int) -> pa.Array:
    padded = pc.utf8_lpad(pa.array(numbers).cast(pa.string()), digits, "0")
    return pc.binary_join_element_wise(prefix, padded, "")


def write_days(folder: Path, simulation: Simulation, end: datetime) -> int:
    """Write a CSV file for each day, and return the number of visits."""
    folder.mkdir(parents=True, exist_ok=True)
    options, total = pyarrow.csv.WriteOptions(quoting_style="none"), 0
    for visits in simulation.visits(end):
        day = visits["visited_at"][0].as_py()
        pyarrow.csv.write_csv(visits, folder / f"visits-{day:%Y-%m-%d}.csv", options)
        total += len(visits)
    return total


def write(folder: Path, end: datetime) -> dict[str, Any]:
    write_days(folder / "visits", Simulation(devices=3000, days=10, seed=1, apps=400), end)
    return {"device_visits_path": str(folder / "visits")}
