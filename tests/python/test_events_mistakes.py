"""Stray events and misspelt lists: neither may stop, spoil or silently empty a table."""

import pytest

from python_udfs.errors import DietError


def test_stray_events_and_files_harm_only_themselves(events, capsys):
    events.write("t/1.jsonl", {"ref": {"a": "PLANTED"}}, {"id": 2**53 + 1, "n": 1})
    events.write("t/2.jsonl", '{"dt": "2020-01-01", "big":\t9300000000000000000}')
    events.write("t/long.jsonl", {"n": 2, "long": "x" * 18_000_000}, {"n": 3}, {"n": "oops"})
    events.write("README.md", "# Events")
    events.write("t/README.md", "# Clicks")
    with pytest.raises(DietError, match=r"(?s)README\.md is in no table's folder.*t/README\.md"):
        events.run("t: {ref: keep, id: keep, n: keep, big: keep}")
    said = capsys.readouterr().out
    assert "t.ref is listed as keep, but holds an object in 1 event" in said
    assert "t.n is retained as a whole number, but holds text in 1 event" in said
    assert [events.values("t", name) for name in ("big", "n")] == [["9300000000000000000"], [1, 3]]
    assert events.accounting() == {"read": 5, "unreadable": 1}

    for name in ("README.md", "t/README.md"):
        events.path(name).unlink()
    many = ({"ref": {"a": n}, "id": n + 0.5, "n": f"n{n}"} for n in range(100))
    events.write("t/3.jsonl", *many)
    with pytest.raises(DietError, match=r"t\.ref is listed as keep, which does not fit most"):
        events.run()
    assert "t.n has widened from a whole number to text" in capsys.readouterr().out
    assert str(2**53 + 1) in events.values("t", "id")
    assert {"1", "oops", "n99"} < set(events.values("t", "n"))

    events.run("t: {ref: {a: keep}, id: keep, n: keep, big: keep}")
    refs = [row["ref"] and row["ref"]["a"] for row in events.rows("t")]
    assert len(refs) == 105 and {str(n) for n in range(100)} <= set(map(str, refs))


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
