"""Stray events and misspelt lists: neither may stop, spoil or silently empty a table."""

import pytest

from python_udfs.errors import DietError


def test_a_stray_event_does_not_stop_a_retained_field_and_a_new_schema_does(events, capsys):
    events.write("t/1.jsonl", {"rare": "text", "e": {"a": 1}})
    events.run("t: {rare: keep, e: {a: keep}}")
    events.write("t/2.jsonl", {"rare": {"is": "PLANTED"}, "e": "PLANTED"})
    events.run()
    assert events.rows("t") == [{"e": {"a": 1}, "rare": "text"}, {"e": None, "rare": None}]
    assert "t.rare is listed as keep, but holds an object in 1 event" in capsys.readouterr().out

    events.write("t/3.jsonl", *({"rare": {"is": n}} for n in range(100)))
    with pytest.raises(DietError, match="holds an object in 100 events"):
        events.run()


def test_one_fraction_rounds_no_retained_id(events):
    events.write("t/1.jsonl", {"e": {"ID": 2**53 + 1, "n": 1}})
    events.run("t: {e: {ID: keep, n: keep}}")
    events.write("t/2.jsonl", {"e": {"ID": 0.5, "n": 0.5}})
    events.run()
    expected = [{"ID": "0.5", "n": 0.5}, {"ID": str(2**53 + 1), "n": 1.0}]
    assert [row["e"] for row in events.rows("t")] == expected


@pytest.mark.parametrize("runs_between", [True, False])
def test_an_id_that_comes_after_a_fraction_is_not_rounded(events, runs_between):
    allowlist = "t: {id: keep, n: keep}"
    events.write("t/1.jsonl", {"id": 0.5, "n": 0.5})
    if runs_between:
        events.run(allowlist)
    events.write("t/2.jsonl", {"id": 2**53 + 1, "n": 1e30})
    events.run(allowlist)
    assert events.rows("t") == [{"id": "0.5", "n": 0.5}, {"id": str(2**53 + 1), "n": 1e30}]


def test_misspelt_fields_and_editors_are_named(events, capsys):
    edits = [{"user": n, "event": {"action": "save"}, "edits": 3} for n in range(5)]
    events.write("wrong/1.jsonl", *edits)
    events.write("right/1.jsonl", *edits)
    events.run("""
        wrong: {__editor__: usr, event.action: keep, wikki: keep, edits: edit_count_bucket}
        right: {__editor__: user, event: {action: keep}, edits: edit_count_bucket}""")
    said = capsys.readouterr().out
    assert "wrong: listed, but in no event so far: event.action, wikki. A name with a dot" in said
    assert "wrong: a day's new edit counts have no editor" in said
    assert "right:" not in said

    events.write("wrong/2.jsonl", {"usr": 1, "edits": 3})
    events.run()
    assert "wrong:" not in capsys.readouterr().out
