"""Seeded, mutated lines of each input. None may end in a traceback, or harm the lines round it."""

import gzip
import os
import random

import pyarrow as pa
import pytest
from log_support import AT, WRITERS, Reading, Request, read

from datadiet.inputs import lines, log_formats
from datadiet.inputs.visits import VisitReader
from python_udfs.errors import DietError

ROUNDS = range(int(os.environ.get("DATADIET_FUZZ_ROUNDS", "1")))
NASTY = [
    *(bytes([byte]) for byte in b'"\\ \t\0\xff,:[]{}|#%?-\r'),
    *(
        b"\\ud800",
        "é😀".encode(),
        b"1e999",
        b"9" * 30,
        b"null",
        b"[" * 2000,
        b'""',
        b"%FF",
        b"#Fields:",
    ),
]


def mutated(line, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(line) + 1)
        end = start + chance.choice([0, 0, 1, 5, len(line)])
        other = line[chance.randrange(len(line) + 1) :]
        line = line[:start] + chance.choice([*NASTY, b"", other]) + line[end:]
    return line


@pytest.mark.parametrize("seed", ROUNDS)
@pytest.mark.parametrize("key", [key for key, writer in WRITERS.items() if writer.line])
def test_mutated_log_lines_harm_only_themselves(site, key, seed):
    chance, writer = random.Random(f"{key}{seed}"), WRITERS[key]
    bad = writer.line(Request("12.0.0.1")).encode()
    good = [Request(f"11.0.0.{n}", "/good") for n in range(200)]
    text = writer.file(good[:100])
    for request in good[100:]:
        text += mutated(bad, chance).removeprefix(b"#") + f"\n{writer.line(request)}\n".encode()
    for setting in ("auto", writer.name):
        found = read(site, text, webrequest_format=setting, log_time_zone="UTC")
        assert not found.unreadable
        whole = [row["peer"] for row in found.rows if (row["target"] or "").endswith("/good")]
        assert sorted(whole) == sorted(request.ip for request in good)


@pytest.mark.parametrize("seed", ROUNDS)
@pytest.mark.parametrize("key", WRITERS)
def test_a_mutated_file_is_read_or_named(site, key, seed):
    chance, whole = random.Random(f"{key}{seed}"), WRITERS[key].file([Request()] * 2)
    for number in range(12):
        content = mutated(gzip.compress(whole, mtime=0) if number % 4 == 0 else whole, chance)
        site.write(content, f"{number}.log")
    try:
        found = Reading(site.logs, log_time_zone="UTC")
    except DietError as error:
        assert "fits both" in str(error)
    else:
        assert "11.0.0.1" not in found.said + found.unreadable


@pytest.mark.parametrize("seed", ROUNDS)
def test_cutting_at_delimiters_agrees_with_the_regex(seed):
    chance = random.Random(seed)
    written = [writer.line(Request()).encode() for writer in WRITERS.values() if writer.line]
    texts = lines.split(b"\n".join(mutated(one, chance) for one in written * 60))
    for pattern in filter(None, (layout.pattern for layout in log_formats.LAYOUTS)):
        found = pa.table(pattern.split(texts, pattern.names)).to_pylist()
        nothing = dict.fromkeys(pattern.names)
        assert found == [pattern.peek(text) or nothing for text in texts.to_pylist()]


@pytest.mark.parametrize("seed", ROUNDS)
@pytest.mark.parametrize("block_bytes", [50, 1 << 20])
def test_mutated_visits_harm_only_themselves(site, monkeypatch, block_bytes, seed):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block_bytes)
    chance, text = random.Random(seed), b"device_id,app_id,visited_at\n"
    for number in range(300):
        bad = mutated(f'"bad",x,{AT}'.encode(), chance)
        text += bad + f'\ngood{number},"x",{AT}\n'.encode()
    found = Reading(site.write(text), VisitReader)
    assert not found.unreadable
    assert {f"good{number}" for number in range(300)} <= set(found.column("device_id"))
