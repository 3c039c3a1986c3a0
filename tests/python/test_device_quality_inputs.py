import gzip
import json
from datetime import UTC

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import DAY

from datadiet.inputs import lines
from python_udfs.errors import DietError

AT = DAY.replace(hour=10)
SECONDS = int(AT.replace(tzinfo=UTC).timestamp())
HEADER = "device_id,app_id,visited_at\n"


def load(site, files):
    folder = site.folder / "visits"
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    site.run(device_visits_path=folder)
    return site.query("select device_id, app_id, visited_at from stg_device_visits order by all")


def parquet(device, moment):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table({"Device_ID": [device], "app_id": ["x"], "visited_at": [moment]}), sink)
    return sink.getvalue().to_pybytes()


def test_every_spelling_gives_the_same_visit(site, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 16)
    files = {
        "a.csv": f"{HEADER}a,x,{AT}",
        "b.parquet": parquet("B", AT.replace(tzinfo=UTC)),
        "c.csv": "\ufeffVisits\r\n\r\nApp ID;Visited At;Device ID\r\n"
        f";;\r\n X ;{AT:%FT}12:00+02:00;C\r\n",
        "d.gz": gzip.compress(f"{HEADER}d,x,{SECONDS}000\n".encode()),
        "e.json": json.dumps({"device_id": "e", "app_id": "x", "visited_at": SECONDS}),
        "f.parquet": parquet("f", AT.replace(tzinfo=UTC)),
        "g.tsv": f"note\t{HEADER.replace(',', chr(9))}"
        f'"{"long" * 9}\n{"text" * 9}\n"\t"g"\tx\t{AT:%FT%TZ}\n',
        "h.csv": f"{HEADER}\0\0h\0,x\0,{AT}\0\n",
        "i.json": json.dumps({"device_id": "i\0 ", "app_id": "x", "visited_at": SECONDS}),
        "j.parquet": parquet("j\0\0", AT),
        "k.parquet": parquet("k", SECONDS),
        "l.parquet": parquet("l", SECONDS * 1000.0),
        "m.csv": f"{HEADER}m,x,{SECONDS * 1000:.9e}\n",
        "empty.csv": "",
        "header.csv": HEADER,
        "copy.csv": f"{HEADER}A,X,{SECONDS}\n",
    }
    assert load(site, files) == [(device, "x", AT) for device in "abcdefghijklm"]


def test_a_few_unreadable_rows_are_reported(site, capsys):
    rows = load(site, {"a.csv": HEADER + f"a,x,{AT}\n" * 3 + "secret,x,soon\nsecret,x\n"})
    assert rows == [("a", "x", AT)] * 3 + [(None, None, None)] * 2
    said = capsys.readouterr().out
    assert "a.csv: 2 of 5 rows" in said
    assert "secret" not in said


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("device,app,time\nsecret,x,1\n", "no header"),
        (HEADER + "secret,x,01/02/2024 10:00\n" * 3, "readable visited_at"),
        (HEADER + f"secret,x,{AT:%F}\n" * 3, "readable visited_at"),
        (f'{HEADER}a,x,{AT}\nsecret,"x,{AT}\nb,x,{AT}\n', "never closed"),
        (f"{HEADER}secret,café,{AT}\n".encode("latin-1"), "UTF-8"),
        (f'{{"deviceId": "secret", "app_id": "x", "visited_at": {SECONDS}}}\n' * 20, "device_id"),
        (parquet(["secret"], AT), "column device_id as list"),
        (b"PAR1" + b"\xff" * 9 + parquet("secret", AT)[13:], "damaged Parquet"),
    ],
    ids=[
        "header",
        "ambiguous date",
        "date alone",
        "open quote",
        "latin-1",
        "other key",
        "list",
        "page",
    ],
)
def test_bad_files_are_refused_by_name(site, content, cause):
    with pytest.raises(DietError, match=rf"bad\.csv.*{cause}") as refusal:
        load(site, {"bad.csv": content})
    assert "secret" not in str(refusal.value)
    assert "Traceback" not in str(refusal.value)


@pytest.mark.parametrize("name", ["a?b", "a\\b"])
def test_a_home_that_duckdb_cannot_name_is_refused_at_once(site, name):
    site.home = site.folder / name
    with pytest.raises(DietError, match="path cannot hold"):
        load(site, {"a.csv": f"{HEADER}a,x,{AT}\n"})
    assert not site.home.exists()
