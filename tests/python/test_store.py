"""Tables, commits and expiry by themselves, without dbt."""

import os
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from datadiet.store import commit as commits
from datadiet.store import expiry, files, periods
from datadiet.store.catalog import read_table
from datadiet.store.commit import Commit
from datadiet.store.home import Home
from datadiet.store.narrowing import read_parts
from datadiet.store.sql import file_list
from datadiet.store.tables import File, Part
from python_udfs.errors import DietError

SCHEMA = pa.schema({"period_start": pa.timestamp("us"), "label": pa.string()})
NOW = datetime(2027, 1, 5, 12, tzinfo=UTC)


@pytest.fixture
def home(site):
    return reopened()


def reopened():
    home = Home()
    home.lock(create=True)
    home.close()
    if not home.state_file.exists():
        home.read_state()
        home.save()
    home.read_state()
    return home


def table_of(home, zone, name="t"):
    table = home.table(zone, name)
    if not table.schema_file.exists():
        table.declare(SCHEMA)
    return table


def add(commit, table, sizes):
    """Stage one file for each month, with rows that are labelled by their part."""
    staged = []
    for month in sorted({part.period[:7] for part in sizes}):
        parts = sorted(part for part in sizes if part.period[:7] == month)
        rows = [(periods.start(p.period), str(p)) for p in parts for _ in range(sizes[p])]
        path = commit.home.stage / f"{table.folder.parent.name}{table.folder.name}{month}.parquet"
        path.parent.mkdir(exist_ok=True)
        pq.write_table(pa.table([[r[0] for r in rows], [r[1] for r in rows]], SCHEMA), path)
        staged.append(File.staged(path, parts, "t"))
    commit.add(table, sizes, staged)


def labels(rows):
    return Counter(label for (label,) in duckdb.sql(f"select label from {rows}").fetchall())


@pytest.mark.parametrize("zone", ["private", "public"])
@pytest.mark.parametrize("small_bytes", [1, 2500, 1 << 20])
def test_any_commits_and_crashes_leave_each_row_once(home, zone, small_bytes, monkeypatch):
    monkeypatch.setattr(commits, "SMALL_BYTES", small_bytes)
    generator, held, move = random.Random(small_bytes), {}, files.move_into_place
    for number in range(1, 30):
        table, commit = table_of(home, zone), Commit(home)
        days = generator.sample([f"2026-0{m}-0{d}T00" for m in (1, 2) for d in range(1, 6)], 3)
        new = {Part(day, number): generator.randrange(4) for day in days}
        dropped = [part for part in held if generator.random() < 0.2]
        add(commit, table, new)
        commit.drop(table, dropped)
        before, steps = (
            labels(read_table(table.folder)),
            iter(range(generator.randrange(6), -9, -1)),
        )

        def move_or_crash(source, target, steps=steps):
            if next(steps, 1) == 0:
                raise OSError("killed")
            move(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(files, "move_into_place", move_or_crash)
            try:
                commit.apply()
            except OSError:
                seen = labels(read_table(table.folder))
                assert all(seen[str(part)] == before[str(part)] for part in held.keys() - dropped)
        held = {part: size for part, size in held.items() if part not in dropped} | new

        home = reopened()
        table = table_of(home, zone)
        assert table.parts == held.keys()
        assert labels(read_table(table.folder)) == +Counter({str(p): n for p, n in held.items()})
        some = set(generator.sample(sorted(held), len(held) // 2))
        rows = read_parts(
            lambda paths: f"read_parquet({file_list(paths)})", table, some, home.spill
        )
        assert (labels(rows) if rows else {}) == +Counter({str(p): held[p] for p in some})
    if zone == "public" and small_bytes > 10_000:
        assert len(table.files) <= 2


def load(home, name, *days, hours_ago=48):
    table, commit = table_of(home, "private", name), Commit(home)
    before = set(table.folder.iterdir())
    add(commit, table, {Part(f"{day}T00", home.next_number()): 1 for day in days})
    commit.apply()
    then = (NOW - timedelta(hours=hours_ago)).timestamp()
    for path in set(table.folder.iterdir()) - before:
        os.utime(path, (then, then))


def held_days(name):
    return sorted(part.period[:10] for part in reopened().table("private", name).parts)


def test_a_day_expires_from_all_tables_at_once(home):
    load(home, "a", "2026-08-01", "2026-08-02")
    load(home, "b", "2026-08-02", hours_ago=1)
    load(home, "a", "2026-07-01")
    load(home, "b", "2026-07-01", hours_ago=1)
    load(home, "a", "2026-10-07")
    load(home, "a", "2026-10-08")
    load(home, "a", "2028-01-01")
    load(home, "b", "2026-06-01", hours_ago=-24 * 365)

    expiry.expire(home, 90, NOW)

    assert held_days("a") == ["2026-07-01", "2026-10-08"]
    assert held_days("b") == ["2026-07-01"]


def test_expiry_needs_no_list_of_parts(home):
    load(home, "a", "2026-08-01")
    (home.private / "a/_parts.json").write_text("")
    assert expiry.expire(home, 90, NOW) == 1
    with pytest.raises(DietError, match=r"_parts\.json is damaged\. Delete private/"):
        held_days("a")


def test_a_clock_that_jumps_is_doubted_for_an_hour(home):
    def check(now, newest_input=NOW):
        expiry.check_clock(home, now, lambda: newest_input)

    later = NOW + timedelta(days=365)
    check(NOW)
    for moment in (later, later + timedelta(minutes=5)):
        with pytest.raises(DietError, match="The clock says 2028-01-05"):
            check(moment)
    check(NOW + timedelta(hours=1))
    with pytest.raises(DietError, match="an hour from now goes ahead"):
        check(later + timedelta(hours=2))
    check(later + timedelta(hours=3))
    check(later + timedelta(days=99), newest_input=later + timedelta(days=98))
