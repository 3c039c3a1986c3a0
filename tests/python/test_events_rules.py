"""The allow-list's grammar, the actions, salts, and what the gate makes of a row."""

import hmac
import os
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datadiet.events import actions, allowlist, gate
from datadiet.events.salts import Salts
from datadiet.store.home import Home
from python_udfs.errors import DietError

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@pytest.fixture
def load(tmp_path):
    def load(text, **given):
        (tmp_path / "list.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return allowlist.load({"allowlist_path": tmp_path / "list.yaml", **given})

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_wikimedias_form_loads(load, encoding):
    text = """
__defaults__:
    dt: keep
    meta: &meta {domain: keep, id: keep}
Edit-Step:  # a comment
    meta: {ID: hash}
    event: {<<: *meta, y: keep, !!str no: keep, user.editCount: keep, no: keep}
Whole: keep_all
"""
    tables = load(text.replace("\n", "\r\n").encode(encoding), allow_keep_all=True)
    assert tables.keys() == {"edit_step", "whole"}
    root = tables["edit_step"].root
    assert root.keys_with("hash") == [("meta", "id")]
    kept = {"/".join(key) for key in root.keys_with("keep")}
    assert kept == {"dt", "meta/domain"} | {
        f"event/{name}" for name in ("domain", "id", "y", "no", "user.editcount")
    }
    assert root.action_at(("event", "user_editcount")) == "keep"
    assert root.action_at(("event", "user", "editcount")) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t:\n  e:\n    a: hsah", "line 3: t.e.a has the unknown action 'hsah'. Use hash"),
        ("t:\n  a:", "line 2: t.a has no action"),
        ("t:\n  a: hash\n  A: keep", "line 3: t.A is a duplicate key, first on line 2"),
        ("t: {a: keep}\nt: {a: keep}", "line 2: t is a duplicate key"),
        ("a-b: {}\na_b: {}", "line 2: a_b is a duplicate"),
        ("t:\n  e: keep_all", "line 2: t.e uses keep_all"),
        ("t: keep", "t must list its fields"),
        ("t: {__time__: {}}", "t.__time__ must name a field"),
        ("t: &loop {a: *loop}", "nested more than"),
        ("t:\n\ta: keep", "not valid YAML"),
        ("", "must map event tables"),
    ],
)
def test_a_wrong_list_is_refused_with_its_place(load, text, message):
    with pytest.raises(DietError, match=message):
        load(text)


@pytest.mark.parametrize(
    "field",
    ["ip: keep", "http: {client_ip: keep}", "X-Forwarded-For: keep as text", "clientIp: keep"],
)
def test_keeping_an_ip_is_refused(load, field):
    with pytest.raises(DietError, match=r"line 1: t\..* Use country .* or hash"):
        allowlist.refuse_kept_ips(load(f"t: {{{field}}}"), lambda table, key: False)


def test_names_that_only_look_like_an_ip_may_be_kept(load):
    listed = load(
        "t: {zip: keep, tooltip: keep, is_ip: keep, ip: {country: keep}, client_ip: hash}"
    )
    allowlist.refuse_kept_ips(listed, lambda table, key: False)
    assert len(listed["t"].root.keys_with("keep")) == 4


def test_the_hash_is_wikimedias():
    found = actions.hmac_sha256(pa.array(["some string value", None]), b"some salt").to_pylist()
    assert found == ["3BF2B893B2A0F57586E7CF73AF0690F061FAA9546F2C385AD93174BB9A81468C", None]


@quick
@given(st.text(), st.binary(max_size=100))
def test_the_hash_is_hmac(text, salt):
    expected = hmac.new(salt, text.encode(), "sha256").hexdigest().upper()
    assert actions.hmac_sha256(pa.array([text]), salt).to_pylist() == [expected]


def test_only_whole_counts_get_a_bucket():
    counts = pa.array(["0", "4", " 5 ", "5.0", "-1", "2.5", "NaN", "", None])
    found = actions.bucket(counts, [(0, "low"), (5, "high")]).to_pylist()
    assert found == ["low", "low", "high", "high"] + [None] * 5


def test_a_salt_goes_retention_days_after_its_quarter(site):
    home = Home()
    home.open(create=True)
    salts, end = Salts(home), datetime(2020, 4, 1, tzinfo=UTC) + timedelta(days=90)
    first = salts.file_for("2020-03-31T00").read_text()
    os.utime(salts.file_for("2020-03-31T00"), (0, 0))
    assert salts.destroy_old(90, end - timedelta(seconds=1), timedelta(days=1)) == []
    assert salts.destroy_old(90, end, timedelta(days=1)) == ["2020Q1"]
    assert salts.is_destroyed("2020-01-01T00")
    assert salts.file_for("2020-01-01T00").read_text() != first
    home.close()


@pytest.mark.parametrize(
    ("row", "is_fine_in_format_1"),
    [
        ({"other": 1}, False),
        ({"e": {"other": 1}}, False),
        ({"e": {"a": {"b": 1}}}, False),
        ({"e": {"id": "ada"}}, False),
        ({"n": 17840}, False),
        ({"items": [{"id": "ada"}]}, False),
        ({"items": [{"other": 1}]}, False),
        ({"h": datetime(2020, 1, 1, 1, 0, 0, 1000)}, False),
        ({"h": "2020-01-01 01:00:00"}, False),
        ({"d": datetime(2020, 1, 1, 1)}, False),
        ({"e": {"a": [{"b": 1}]}}, True),
        ({"e": {"a": [[{"b": 1}]]}}, True),
        ({"e": {"a": ["to ada@example.org"]}}, True),
        ({"ip": 3221225985}, True),
        ({"all": {"ada@example.org": 1}}, True),
    ],
)
def test_the_gate_sees_what_the_list_does_not_allow(load, row, is_fine_in_format_1):
    listed = """t: {e: {a: keep, id: hash}, n: edit_count_bucket, items: {id: hash},
        h: hour, d: day, ip: keep, all: keep_all}"""

    def offences(row, is_old=False):
        root = load(listed, allow_keep_all=True)["t"].root
        return list(gate.row_offences(pa.RecordBatch.from_pylist([row]), "t", root, is_old))

    good = {"e": {"a": 1, "id": "A" * 64}, "n": "0 edits", "items": [{"id": "Redacted"}]}
    assert not offences(good | {"h": datetime(2020, 1, 1, 1), "d": datetime(2020, 1, 1).date()})
    assert offences(row) and "ada" not in str(offences(row))
    assert bool(offences(row, is_old=True)) != is_fine_in_format_1
