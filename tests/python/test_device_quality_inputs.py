import gzip
import json
import re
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
    bad = ["secret,x,soon", "secret,x", f'secret,"x,{AT}', f'"secret,x,{AT}', f"secret,café,{AT}"]
    text = HEADER + "".join(f"{one}\n" + f"a,x,{AT}\n" * 2 for one in bad)
    rows = load(site, {"a.csv": text.encode("latin-1")})
    assert rows == [("a", "x", AT)] * 10 + [(None, None, None)] * 5
    said = capsys.readouterr().out
    assert "a.csv: 5 of 15 rows" in said
    assert "secret" not in said


def test_bad_files_are_left_out_by_name(site, monkeypatch):
    monkeypatch.setattr("datadiet.inputs.load.MOST_FILES_NAMED", 99)
    bad = {
        "no header": "device,app,time\nsecret,x,1\n",
        "3 of 3 rows": HEADER + "secret,x,01/02/2024 10:00\n" * 3,
        "4 of 4 rows": HEADER + f"secret,x,{AT:%F}\n" * 4,
        "not UTF-8": (HEADER + f"secret,café,{AT}\n" * 5).encode("latin-1"),
        "UTF-16": f"{HEADER}secret,x,{AT}\n".encode("utf-16"),
        "key device_id": f'{{"deviceId": "secret", "app_id": "x", "visited_at": {SECONDS}}}\n' * 20,
        "unfinished Parquet": parquet("secret", AT)[:-9],
        "column device_id as list": parquet(["secret"], AT),
        "column visited_at as struct": parquet("secret", {"at": AT}),
        "is a damaged Parquet": b"PAR1" + b"\xff" * 9 + parquet("secret", AT)[13:],
        "unfinished compressed": gzip.compress((HEADER + f"b,x,{AT}\n" * 99999).encode())[:-9],
    }
    files = {f"{number:02}.csv": content for number, content in enumerate(bad.values())}
    with pytest.raises(DietError) as refusal:
        load(site, files | {"good.csv": f"{HEADER}a,x,{AT}\n"})
    for number, cause in enumerate(bad):
        assert re.search(rf"{number:02}\.csv.*{cause}", str(refusal.value))
    assert "secret" not in str(refusal.value) and "Traceback" not in str(refusal.value)
    assert site.query("select device_id from stg_device_visits") == [("a",)]


@pytest.mark.parametrize("name", ["a?b", "a\\b"])
def test_a_home_that_duckdb_cannot_name_is_refused_at_once(site, name):
    site.home = site.folder / name
    with pytest.raises(DietError, match="path cannot hold"):
        load(site, {"a.csv": f"{HEADER}a,x,{AT}\n"})
    assert not site.home.exists()
