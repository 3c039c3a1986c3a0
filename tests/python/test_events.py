"""Events through real runs: the allow-list, drift, salts, edit counts and the gate."""

import gzip
import hmac
import json
import shutil
from collections import Counter
from datetime import UTC, timedelta

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from events_support import DT
from mmdb_writer import MMDBWriter
from netaddr import IPSet
from support import DAY, FIREFOX, PROJECT, find

from datadiet.events import retained
from python_udfs.errors import DietError

DAY_MS = int(DAY.replace(tzinfo=UTC).timestamp() * 1000)
GATE = "retained_events_follow_the_allow_list"


def hashed(salt_file, value):
    return hmac.new(salt_file.read_bytes(), value.encode(), "sha256").hexdigest().upper()


def test_the_talks_example_and_nothing_else_leaves_private(site, events):
    geo = MMDBWriter()
    geo.insert_network(IPSet(["31.214.0.0/16"]), {"country": {"iso_code": "ES"}})
    geo.to_db_file(str(site.folder / "geo.mmdb"))
    odd = "x'); drop table t; --{{ 1/0 }}~\"."
    event = {
        "date": "2019-01-01",
        "ip": "31.214.189.167",
        "user_agent": FIREFOX,
        "WIKI": "en.wikipedia",
        "action": "click",
        "target": "menu",
        "cookie_id": 724310,
        "new": "PLANTED",
        "a": {"x": ["PLANTED"], "PLANTED": 1, "b": {"y": {"z": "PLANTED"}, odd: odd}},
    }
    rogue = {"date": "2019-01-02", "action": {"is": "PLANTED"}, "a": ["PLANTED"]}
    events.write("Talk/1.jsonl", event, event, rogue)
    events.write("unlisted/1.jsonl", {"action": "PLANTED"})
    events.list.write_text(
        "talk: {__time__: date, date: keep, wiki: keep, action: keep, target: keep, ip: country,\n"
        f"  user_agent: os_family, cookie_id: hash, a: {{b: {{{json.dumps(odd)}: keep}}}}}}"
    )
    output = site.call("dbt", "build", geoip_database=site.folder / "geo.mmdb", **events.settings)

    kept = {
        "date": "2019-01-01",
        "wiki": "en.wikipedia",
        "action": "click",
        "target": "menu",
        "ip": "Spain",
        "user_agent": "Linux",
        "cookie_id": hashed(events.salt(), "724310"),
        "a": {"b": {odd: odd}},
    }
    assert events.rows("talk") == [kept, kept, dict.fromkeys(kept) | {"date": "2019-01-02"}]
    assert "talk.action is listed as keep, but holds an object in 1 event" in output
    assert events.salt().stat().st_mode & 0o777 == 0o600
    salt = events.salt().read_text()
    assert find(salt, site.folder) == [events.salt()]
    for secret in ("PLANTED", "31.214.189.167", "Firefox/128"):
        holders = find(secret, site.home, site.folder / "dbt")
        raw = [path for path in holders if "stg_events" in path.parts]
        assert raw and holders == raw
        assert secret not in output


def test_drifting_events_are_typed_counted_and_stored_once(site, events):
    first = {"n": 1, "id": 7, "tags": [], "on": True, "any": {"k": 1}}
    deep = '{"a":' * 50_000 + "1" + "}" * 50_000
    events.write("t/1.jsonl", first, "not json", "[1]", '{"dt": "soon"}', deep)
    events.run(
        "t: {n: keep as number, id: keep as text, tags: {a: keep},"
        " on: keep, seen: keep, any: keep_all}",
        allow_keep_all=True,
    )
    assert events.rows("t") == [{"n": 1, "id": "7", "on": True, "any": {"k": 1}}]

    copy = gzip.compress(events.path("t/1.jsonl").read_bytes())
    events.path("t/copy.gz").write_bytes(copy)
    events.write("t/2.jsonl", {"N": 2.5, "id": 2**64 - 1, "tags": [{"a": 1}], "dt": DAY_MS})
    table = pa.table({"meta": [{"dt": DAY}], "n": pa.array([3], pa.int8()), "seen": [DAY]})
    maps = pa.array([[("new", "v")]], pa.map_(pa.string(), pa.string()))
    pq.write_table(table.append_column("any", maps), events.path("t/year=1/3.parquet"))
    events.run(allow_keep_all=True)

    empty = dict.fromkeys(["any", "id", "n", "on", "seen", "tags"])
    assert sorted(events.rows("t"), key=lambda row: row["n"]) == [
        empty | {"n": 1.0, "id": "7", "on": True, "any": {"k": 1, "new": None}},
        empty | {"n": 2.5, "id": str(2**64 - 1), "tags": [{"a": 1}]},
        empty | {"n": 3.0, "seen": DAY, "any": {"k": None, "new": "v"}},
    ]
    counts = site.query("select outcome, sum(event_count) from event_accounting group by 1")
    assert dict(counts) == {"read": 3, "unreadable": 4}


def test_the_list_changes_and_nothing_is_lost_until_it_is_forgotten(site, events, capsys):
    old = {"dt": "2020-02-02", "a": "old", "b": "old", "id": "visible"}
    events.write("t/1.jsonl", old, {"a": "new", "b": "new", "id": "visible"})
    events.write("u/1.jsonl", {"a": 1})
    events.run("{t: {a: keep, id: keep}, u: {a: keep}}")
    site.age(2)
    events.run("{t: {a: keep, b: keep, id: keep}, u: {a: keep}}")
    before = [{"a": "old", "b": None, "id": "visible"}, {"a": "new", "b": "new", "id": "visible"}]
    assert events.rows("t") == before

    with pytest.raises(DietError, match=r"t\.id was retained as keep.*table u is not listed"):
        events.run("t: {a: keep, b: keep, id: hash}")
    assert site.gate(**events.settings) == {GATE}
    _, dry_run = events.command(capsys, "forget")
    assert events.command(capsys, "forget", "--execute", "0" * 20)[0] == 1
    assert events.rows("t") == before

    assert events.command(capsys, "forget", "--execute", dry_run.split()[-1])[0] == 0
    assert events.rows("t") == [{"a": "old", "b": None}, {"a": "new", "b": "new"}]
    assert not find("visible", site.home / "retained") and not events.files("u")
    events.run()
    assert [row["id"] for row in events.rows("t")] == [None, hashed(events.salt(), "visible")]


def test_hashes_join_within_a_quarter_until_its_salt_is_destroyed(site, events):
    days = ("2020-01-01T00:00:00Z", "2020-04-01T01:00:00+02:00", "2020-04-01T00:00:00Z", DT)
    events.write("t/1.jsonl", *({"dt": day, "id": "same"} for day in days))
    events.run("t: {id: hash}")
    hashes = [row["id"] for row in events.rows("t")]
    assert hashes[0] == hashes[1] and len(set(hashes)) == 3

    site.age(2)
    with pytest.raises(DietError, match="matches no file"):
        events.run(events_path=site.folder / "missing")
    assert hashed(events.salt(), "same") == hashes[-1]
    events.write("t/2.jsonl", {"dt": "2020-05-05", "id": "same"})
    events.run()
    *again, last = [row["id"] for row in events.rows("t")]
    assert again[:3] == hashes[:3] and again[3] not in (None, *hashes) and last == hashes[3]

    shutil.rmtree(site.home / "private/_salts")
    events.run("t: {id: hash, dt: keep}")
    assert events.rows("t")[-1]["id"] == hashes[-1]
    assert not (site.home / "private/_salts").exists()


def test_edit_counts_are_bucketed_and_cells_need_their_editors(site, events, capsys):
    named = [{"user": n, "ip": "192.0.2.1", "editCount": 17840} for n in range(5)]
    named += [{"user": n % 4, "ip": f"192.0.2.{n}", "editcount": "4"} for n in range(9)]
    named += [{"user": n, "editCount": [-1, None, "many"][n % 3]} for n in range(15)]
    named += [{"user": max(0, n - 395), "n": n, "editCount": 100} for n in range(400)]
    named += [{"user": n, "editCount": 0} for n in range(5)]
    named += [{"ip": f"192.0.2.{n}", "editCount": 0} for n in range(21)]
    by_ip = [{"ip": f"192.0.{n}.2", "count": 0} for n in range(6)]
    by_ip += [{"ip": f"192.0.2.{n}", "count": 1} for n in range(9)]
    by_ip += [{"ip": f"2001:db8::{n}", "count": 99} for n in range(9)]
    events.write("named/1.jsonl", *named)
    events.write("by_ip/1.jsonl", *by_ip)
    listed = "named: {__editor__: user, editCount: edit_count_bucket}\n"
    events.run(listed)
    events.run(listed + "by_ip: {count: edit_count_bucket}")

    buckets = [row["editCount"] for row in events.rows("named")]
    sizes = {"0 edits": 26, "1-4 edits": 9, "100-999 edits": 400, "1000+ edits": 5, None: 15}
    assert Counter(buckets) == sizes
    assert site.marts()["edit_count_buckets_daily"] == [
        (DAY.date(), "by_ip", "0 edits", 6),
        (DAY.date(), "named", "1000+ edits", 5),
    ]
    header = "day,0 edits,1-4 edits,5-99 edits,100-999 edits,1000+ edits\n"
    assert events.command(capsys, "edit-counts")[1] == f"{header}{DAY.date()},6,,,,5\n"
    tsv = events.command(capsys, "edit-counts", "--table", "Named", "--format", "tsv")[1]
    assert tsv.endswith(f"{DAY.date()}\t\t\t\t\t5\n")

    assert site.gate() == set()
    for public in sorted((site.home / "public/edit_count_buckets_daily").glob("[0-9]*.parquet")):
        shutil.copy(public, public.with_stem(f"{public.stem}-twice"))
    rows = pq.read_table(events.files("named")[0])
    raw = rows.set_column(1, "editCount", pa.repeat("17840", len(rows)))
    pq.write_table(raw, events.files("named")[0])
    assert site.gate(min_editors=6, max_ip_share=0.18) == {
        GATE,
        "models_and_files_follow_policy",
        "edit_count_cells_have_no_dominant_editor",
        "edit_count_cells_have_min_editors",
        "edit_counts_equal_their_private_rows",
    }


def test_a_crash_stops_the_run_and_the_next_one_catches_up(site, events, monkeypatch):
    later = DAY + timedelta(days=1)
    events.write("t/1.jsonl", {"a": {"b": 1, "c": 2}}, {"dt": str(later), "a": {"b": 3, "c": 4}})
    events.run("t: {a: {b: keep}}")

    def crash(*arguments):
        raise OSError("The disk is full")

    with monkeypatch.context() as patch, pytest.raises(DietError, match="disk is full"):
        patch.setattr(retained, "conform", crash)
        events.run("t: {a: {b: keep, c: keep}}")
    events.run()
    assert events.rows("t") == [{"a": {"b": 1, "c": 2}}, {"a": {"b": 3, "c": 4}}]


def test_another_project_can_bucket_with_the_macro(site):
    site.project = site.folder / "other"
    files = {
        "dbt_project.yml": "{name: other, profile: other}",
        "profiles.yml": "other: {target: t, outputs: {t: {type: duckdb, path: other.duckdb}}}",
        "packages.yml": f"packages: [{{local: {PROJECT}}}]",
        "models/m.sql": """
            select
                {{ datadiet.count_bucket('n') }},
                {{ datadiet.count_bucket('n', {10: 'many', 1: 'few'}) }}
            from (values (-1), (0), (1), (5), (100), (1000)) as t (n) order by n""",
    }
    for name, text in files.items():
        (site.project / name).parent.mkdir(parents=True, exist_ok=True)
        (site.project / name).write_text(text)
    (site.project / "dbt_packages").mkdir()
    (site.project / "dbt_packages/datadiet").symlink_to(PROJECT)
    site.call("dbt", "run")
    with duckdb.connect(site.project / "other.duckdb") as db:
        standard, own = zip(*db.sql("from m").fetchall(), strict=True)
    seeded = (PROJECT / "seeds/edit_count_buckets.csv").read_text().splitlines()[1:]
    assert list(standard) == [None, *(line.split(",")[1] for line in seeded)]
    assert own == (None, None, "few", "few", "many", "many")
