"""Each event is retained and counted once, whatever becomes of the raw ones."""

import gzip
import random
import shutil
from collections import Counter
from datetime import UTC, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import time_machine
from support import DAY, NOW, find

from datadiet.events import copies
from python_udfs.errors import DietError

COUNTS = "retained_events_equal_their_accounting"


def numbered(first, last, **fields):
    return [{"n": n, "id": f"user-{n}", **fields} for n in range(first, last)]


def test_a_restore_doubles_nothing_and_takes_new_events(site, events, capsys):
    later = {"dt": f"{DAY:%Y-%m-%d}T18:00:00Z"}
    for table in ("kept", "hashed", "unlisted"):
        events.write(f"{table}/1.jsonl", *numbered(10, 20, edits=3), "unreadable")
        events.write(f"{table}/purged.jsonl", *numbered(20, 25, dt=f"{DAY:%Y-%m-%d}T03:00:00Z"))
    listed = "kept: {__editor__: id, n: keep, id: hash, edits: edit_count_bucket}\n"
    events.run(listed + "hashed: {id: hash}", release_delay_hours=24 * 7)
    before = events.rows("hashed")

    shutil.rmtree(site.home / "private")
    for table in ("kept", "hashed", "unlisted"):
        lines = events.path(f"{table}/1.jsonl").read_bytes().splitlines(keepends=True)
        events.path(f"{table}/cut.gz").write_bytes(gzip.compress(b"".join(lines[:4])))
        events.path(f"{table}/1.jsonl").write_bytes(b"".join(lines[4:]))
        events.path(f"{table}/purged.jsonl").unlink()
        events.write(f"{table}/2.jsonl", *numbered(30, 33, **later))
    events.run()
    said = capsys.readouterr().out
    assert "Hashes do not join" in said and "left out 33 events as counted" in said

    # These look just like the first ones, whose copies have already taken their room.
    for table in ("kept", "hashed", "unlisted"):
        events.write(f"{table}/3.jsonl", *numbered(40, 42, edits=3))
        events.path(f"{table}/1.jsonl").rename(events.path(f"{table}/renamed")).touch()
    events.run(listed + "hashed: {id: hash}\nunlisted: {n: keep}")
    numbers = [*range(10, 25), 30, 31, 32, 40, 41]
    assert sorted(row["n"] for row in events.rows("kept")) == numbers
    assert sorted(row["n"] for row in events.rows("unlisted")) == numbers[:10] + numbers[15:]
    hashes = {row["id"] for row in events.rows("hashed")}
    assert len(hashes - {None}) == 20 and hashes > {row["id"] for row in before}
    assert events.accounting() == {"read": 3 * 20, "unreadable": 3}
    assert site.query("select sum(event_count) from edit_count_buckets_daily") == [(10,)]
    assert site.gate() == set()

    shutil.copy(events.files("kept")[0], events.files("kept")[0].with_stem("2000-01_0000"))
    pq.write_table(pq.read_table(events.files("hashed")[0])[1:], events.files("hashed")[0])
    assert site.gate() == {COUNTS, "models_and_files_follow_policy"}
    said = capsys.readouterr().out
    assert "kept retains 40 events" in said and "hashed retains 19 events" in said


def test_expired_events_count_once_and_their_day_can_be_backfilled(site, events, capsys):
    old = {"dt": f"{NOW - timedelta(days=100)}", "secret": "PLANTED"}
    events.write("t/1.jsonl", *numbered(10, 15, **old))
    site.write(["not a log\n"] * 30)
    with pytest.raises(DietError, match=r"access\.log"):
        events.run("t: {n: keep, id: hash}")
    site.age(2)
    (site.logs / "access.log").unlink()
    events.write("t/1.jsonl", *numbered(10, 15, **old), {"n": 1, "id": "a"})
    events.run()
    assert len(events.rows("t")) == 6 and not find("PLANTED", site.home)

    # As in format 1, the day has no tallies.
    shutil.rmtree(site.home / "retained/event_tallies")
    events.path("t/1.jsonl").touch()
    events.write("t/backfill.jsonl", *numbered(15, 30, **old))
    events.run(retention_days=120)
    assert sorted(row["n"] for row in events.rows("t")) == [1, *range(10, 30)]
    assert all(row["id"] for row in events.rows("t"))
    assert events.accounting() == {"read": 21}
    assert site.gate(retention_days=120) == set()


def test_a_clock_a_year_ahead_doubles_nothing(site, events):
    events.write("t/1.jsonl", *numbered(10, 15))
    events.run("t: {n: keep, id: hash}")
    ahead = NOW.replace(tzinfo=UTC) + timedelta(days=365)
    with time_machine.travel(ahead), pytest.raises(DietError, match="clock"):
        events.run()
    with time_machine.travel(ahead + timedelta(hours=2)):
        events.run()
    assert not list(site.home.glob("private/_salts/*"))
    events.write("t/1.jsonl", *numbered(10, 17))
    events.run()
    assert sorted(row["n"] for row in events.rows("t") if row["id"]) == list(range(10, 17))
    assert events.accounting() == {"read": 7}


@pytest.mark.parametrize("seed", range(12))
def test_whatever_is_read_again_no_event_counts_twice(seed):
    """Events are a mark and a kept value. Some old ones were counted and never retained."""
    generator = random.Random(seed)

    def some(most):
        return [(generator.randrange(3), generator.randrange(6)) for _ in range(most)]

    retained, only_counted, new = some(15), some(5 * (seed % 2)), some(8)
    is_all_read = seed % 3 == 0
    waiting = [e for e in retained + only_counted if is_all_read or generator.random() < 0.6] + new
    generator.shuffle(waiting)
    trace = copies.Trace(len(retained + only_counted))
    trace.tallies = Counter(mark for mark, _ in retained + only_counted)
    trace.kept = pa.array([value for _, value in retained], pa.uint64())
    known = []
    for end in (5, 12, len(waiting)):
        known += [0] * (end - len(known))
        rows = [
            {"position": n, "age": 0, "known": known[n], "mark": mark, "kept_values": value}
            | {"source_id": 0}
            for n, (mark, value) in enumerate(waiting[:end])
            if known[n] >= 0
        ]
        flagged = trace.copies(pa.Table.from_pylist(rows)).to_pylist()
        found = {row["position"]: row["is_retained"] for row in flagged}
        known = [1 + found[n] if n in found else was or -1 for n, was in enumerate(known)]
    taken = Counter(value for (_, value), was in zip(waiting, known, strict=True) if was != 2)
    assert taken <= Counter(value for _, value in new + only_counted)
    assert known.count(-1) <= len(new) and known.count(1) <= len(only_counted)
    assert not is_all_read or known.count(-1) == len(new)
