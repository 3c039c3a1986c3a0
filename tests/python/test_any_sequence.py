"""A seeded state machine: whatever happens around the pipeline, each row counts once and expires.

DATADIET_SEQUENCES=40 tries that many seeds in place of one.
"""

import gzip
import itertools
import json
import os
import random
import shutil
import time
from collections import Counter
from datetime import UTC, timedelta

import pytest
import time_machine
from support import NOW, crowd, find

from datadiet.store import files
from datadiet.store.expiry import days_of
from python_udfs.errors import DietError

SEEDS = range(int(os.environ.get("DATADIET_SEQUENCES", 1)))


class World:
    def __init__(self, site, events, seed, capsys):
        self.site, self.events, self.capsys = site, events, capsys
        self.chance, self.numbers = random.Random(seed), itertools.count(1)
        self.now, self.said, self.steps = NOW.replace(tzinfo=UTC), "", []
        self.visits = site.folder / "visits"
        self.visits.mkdir()
        self.settings = {**events.settings, "device_visits_path": self.visits, "retention_days": 90}
        events.list.write_text("t: {n: keep, id: hash}")
        self.requests, self.sent = Counter(), {}  # By day; the day of each event and visit.
        self.traffic()

    def append(self, path, text):
        with path.open("a") as file:
            file.write(text)
        os.utime(path, (self.now.timestamp() - 7200,) * 2)

    def traffic(self):
        """Of today, or late by a little or by more than the retention."""
        number = next(self.numbers)
        at = self.now - timedelta(days=self.chance.choice([0, 0, 1, 3, 100]), seconds=number)
        self.append(self.site.logs / "access.log", "".join(crowd(at=at, network=f"11.7.{number}")))
        event = {"dt": f"{at:%FT%TZ}", "n": number, "id": f"someone{number}"}
        self.append(self.events.path("t/live.jsonl"), json.dumps(event) + "\n")
        header = "device_id,app_id,visited_at\n"
        self.append(self.visits / f"{number}.csv", f"{header}someone{number},app,{at:%FT%TZ}\n")
        self.requests[at.date()] += 72
        self.sent[number] = at.date()

    def rotate(self):
        for live in (self.site.logs / "access.log", self.events.path("t/live.jsonl")):
            if live.exists():
                packed = live.with_name(f"{live.name}.{next(self.numbers)}.gz")
                packed.write_bytes(gzip.compress(live.read_bytes()))
                os.utime(packed, (live.stat().st_mtime,) * 2)
                live.unlink()

    def bad_file(self):
        folder = self.chance.choice([self.site.logs, self.events.folder / "t", self.visits])
        self.append(folder / "README.md", "Not an input.\n" * 30)

    def time_passes(self):
        self.now += timedelta(days=self.chance.choice([1, 2, 25, 95, 365]))

    def restore(self):
        shutil.rmtree(self.site.home / "private", ignore_errors=True)

    def change_settings(self):
        self.settings["retention_days"] = self.chance.choice([40, 90, 120])
        self.settings["release_delay_hours"] = self.chance.choice([1, 48])

    def crash(self):
        left, move = iter(range(self.chance.randrange(80))), files.move_into_place

        def move_or_fail(source, target):
            if next(left, None) is None:
                raise OSError(28, "No space left on device")
            move(source, target)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(files, "move_into_place", move_or_fail)
            self.try_run("No space left")

    def try_run(self, expected="README.md"):
        """The files that a run writes are dated by the world's clock."""
        started, failure = time.time() - 0.1, ""
        self.now += timedelta(hours=1)
        with time_machine.travel(self.now):
            try:
                self.site.run(**self.settings)
            except DietError as error:
                failure = str(error)
        for path in self.site.home.rglob("*"):
            if started < path.stat().st_mtime < time.time() + 1:
                os.utime(path, (self.now.timestamp(),) * 2)
        self.said += self.capsys.readouterr().out
        assert not failure or any(t in failure for t in (expected, "README.md", "The clock says"))
        return failure

    def run(self):
        if "The clock says" in self.try_run():
            assert "The clock says" not in self.try_run()
        self.check_counts()
        self.check_expiry()

    def check_counts(self):
        by_day = "select period_start::date, sum(request_count) from request_accounting group by 1"
        counted = Counter(dict(self.site.query(by_day)))
        assert counted <= self.requests, self.steps
        assert counted == self.requests or "webrequest_path: ignored" in self.said, self.steps

        retained = [row["n"] for row in self.events.rows("t")]
        assert len(retained) == len(set(retained)), self.steps
        assert self.sent.keys() == set(retained) or "as counted already" in self.said, self.steps

        held = [device for (device,) in self.site.query("select device_id from stg_device_visits")]
        assert len(held) == len(set(held)), self.steps
        recent = {f"someone{n}" for n, day in self.sent.items() if str(day) > self.last_expired_day}
        is_whole = recent <= set(held)
        assert is_whole or "device_visits_path: ignored" in self.said, self.steps

    @property
    def last_expired_day(self):
        return f"{self.now - timedelta(days=self.settings['retention_days']):%F}"

    def check_expiry(self):
        """An old day stays only while some of its rows were written within 24 hours."""
        held = {path: days_of(path) for path in self.site.home.glob("private/[!_]*/[0-9]*")}
        old = {day for days in held.values() for day in days if day <= self.last_expired_day}
        yesterday = self.now.timestamp() - 86400
        spared = (days for path, days in held.items() if path.stat().st_mtime > yesterday)
        assert not old.difference(*spared), self.steps


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_doubles_goes_missing_or_outlives_its_time(site, events, seed, capsys):
    world = World(site, events, seed, capsys)
    world.run()
    happenings = ["traffic"] * 4 + ["time_passes"] * 2
    happenings += ["rotate", "bad_file", "restore", "change_settings", "crash", "crash"]
    world.chance.shuffle(happenings)
    for some in itertools.batched(happenings, 3, strict=True):
        for name in (*some, "run"):
            world.steps.append(name)
            getattr(world, name)()
    with time_machine.travel(world.now):
        assert site.gate(**world.settings) == set(), world.steps

    world.now += timedelta(days=125)
    world.run()
    world.now += timedelta(days=2)
    world.run()
    assert not find("11.7.1.", site.home) + find("someone", site.home)
