"""The allow-list's grammar, the actions, and that no event gets an unlisted value through."""

import hmac
import json
import os
from collections import Counter
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datadiet.events import actions, allowlist, columns, drift, gate, payloads, shapes
from datadiet.events.rules import Rule, TableRules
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
    os.utime(salts.file_for("2020-03-31T00"), (0, 0))
    assert salts.destroy_old(90, end - timedelta(seconds=1), timedelta(days=1)) == []
    assert salts.destroy_old(90, end, timedelta(days=1)) == ["2020Q1"]
    assert salts.file_for("2020-01-01T00") is None
    home.close()


@pytest.mark.parametrize(
    "row",
    [{"other": 1}, {"e": {"other": 1}}, {"e": {"a": {"b": 1}}}, {"e": {"id": "ada"}}, {"n": 17840}],
)
def test_the_gate_sees_what_the_list_does_not_allow(load, row):
    listed = load("t: {e: {a: keep, id: hash}, n: edit_count_bucket}")
    good = {"e": {"a": 1, "id": "A" * 64}, "n": "0 edits"}
    assert not list(gate.row_offences(pa.RecordBatch.from_pylist([good]), "t", listed))
    assert list(gate.row_offences(pa.RecordBatch.from_pylist([row]), "t", listed))


NAMES = st.sampled_from(["a", "A", "b", "0", "", "a/b", "*"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.sampled_from([0.5, "text"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)


def planted(value):
    """Add an unlisted field to every object that is not in a list."""
    if not isinstance(value, dict):
        return value
    return {name: planted(inner) for name, inner in value.items()} | {"x": "PLANTED"}


@quick
@given(st.lists(st.dictionaries(NAMES, VALUES, max_size=4), min_size=1, max_size=5))
def test_no_shape_breaks_the_columns_or_gets_an_unlisted_value_through(events):
    """Each event is a load of its own, so earlier rows are widened again and again."""
    root = Rule.keeping([("a",), ("b", "a"), ("b", "0"), ("*",)])
    held, rows = {}, []
    for event in events:
        payload, shape = payloads.parse(pa.array([json.dumps(planted(event))]))
        found = [f for f in shapes.listed_fields(shape[0].as_py(), root) if not f.misfit]
        held = drift.grown("t", held, Counter(found), [])
        batch = pa.record_batch({"payload": payload, "shape": shape})
        texts = payloads.extract(batch, root, lambda field: field.type != shapes.NOTHING)
        arrays = {key: payloads.typed(text, held[key].type) for key, text in texts.items()}
        arrays["period_start",] = pa.array([0], columns.DAY.type)
        rows = [columns.nest(flat, held) for flat in [*map(columns.flatten, rows), arrays]]
    assert "PLANTED" not in str(pa.Table.from_batches(rows).to_pylist())
    assert not list(gate.row_offences(rows[-1], "t", {"t": TableRules(root)}))
