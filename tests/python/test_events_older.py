"""What format 1 retained and today's rules would not: it stays, is named, and can be forgotten."""

import json
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from events_support import DT
from support import DAY, find

from datadiet.events import gate, retained
from datadiet.store.commit import Commit
from datadiet.store.home import Home
from datadiet.store.jobs import digest
from datadiet.store.tables import File
from python_udfs.errors import DietError

LIST = "t: {dt: keep, ip: keep, note: keep, tags: keep}"
EVENTS = [
    {"dt": DT, "ip": "192.0.2.7", "note": note, "tags": [{"mail": "PLANTED", "name": "a"}]}
    for note in ("1.2.3.4", "from 192.0.2.7", "to ada@example.org")
]


def retain_whole(home, version):
    """Put the events into their table's one part as they came, and as format 1 did."""
    table = retained.RetainedTable(home, "t").table
    [part], rows = table.parts, pa.Table.from_pylist([{"period_start": DAY} | e for e in EVENTS])
    actions = [((name,), "keep") for name in EVENTS[0]]
    record = {
        "revision": 1,
        "rules": digest(actions, False),
        "is_located": False,
        "actions": actions,
    }
    table.declare(rows.schema.with_metadata({"datadiet": json.dumps(record)}))
    pq.write_table(rows, path := home.private / "whole.parquet")
    commit, new = Commit(home), part._replace(version=version)
    commit.drop(table, [part])
    commit.add(table, [new], [File(path, [(new, len(rows))])])
    commit.apply()


def test_older_rows_pass_the_gate_until_they_are_forgotten(site, events, capsys):
    events.write("t/1.jsonl", *EVENTS)
    with pytest.raises(DietError, match=r"t\.ip would keep an IP address"):
        events.run(LIST)
    events.run("t: {dt: keep}")
    events.list.write_text(LIST)
    whys = {
        "t: ip keeps IP addresses",
        "t: note holds e-mail addresses",
        "t: note holds the event's own IP address",
        "t: tags keeps objects whose keys are not listed",
    }
    (home := Home()).open()
    retain_whole(home, "v000001")
    assert set(gate.offences(home, events.settings, retained.in_turn)) == whys
    retain_whole(home, "r000001")
    home.close()

    events.write("t/2.jsonl", EVENTS[2] | {"note": "by bob@example.org"})
    events.run()
    said = capsys.readouterr().out
    assert all(why in said for why in whys) and "ada@" not in said
    new = {"dt": DT, "ip": None, "note": "by Redacted", "tags": None}
    assert events.rows("t") == [*EVENTS, new]
    assert site.gate() == set()

    events.list.write_text("t: {dt: hour, note: keep, tags: keep}")
    _, dry_run = events.command(capsys, "forget")
    assert "its times are cut down" in dry_run and len(events.rows("t")[0]) == 4
    assert events.command(capsys, "forget", "--execute", dry_run.split()[-1])[0] == 0
    notes = ("1.2.3.4", "by Redacted", "from Redacted", "to Redacted")
    forgotten = [{"dt": datetime.fromisoformat(DT[:-1]), "note": note} for note in notes]
    assert events.rows("t") == forgotten
    assert not any(find(text, site.home / "retained") for text in ("PLANTED", "192.0.2.7", "ada@"))
    events.run()
    assert "earlier version" not in capsys.readouterr().out and events.rows("t") == forgotten
