"""From lines to retained rows, without dbt: types, lists, redaction, and events of any shape."""

import json
import random
from datetime import date, datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from datadiet.events import allowlist, columns, drift, payloads, redaction, reports, retained
from datadiet.events.actions import Actions
from datadiet.events.sanitize import Receipt, Sanitizer
from datadiet.store.forgotten import Forgotten
from datadiet.store.tables import Part
from python_udfs.errors import DietError

PART = Part("2020-01-01T00", 1)
LARGE = 2**53 + 1


class Days:
    """A table that is loaded a day at a time, and whose rows go through Parquet after each."""

    def __init__(self, folder, fields):
        self.folder, self.columns, self.held = folder, {}, []
        (folder / "salt").write_text("salt")
        self.relist(fields)

    def relist(self, fields):
        (self.folder / "list.yaml").write_text(f"t: {fields}")
        settings = {"allowlist_path": self.folder / "list.yaml", "allow_keep_all": True}
        self.listed = allowlist.load(settings)
        self.root = self.listed["t"].root

    def is_large(self, key):
        return str(LARGE) in str([columns.flatten(rows).get(key) for rows in self.held])

    def load(self, *events):
        """Returns the day's rows, in the order of the events."""
        lines = pa.array(e if isinstance(e, str) else json.dumps(e) for e in events)
        payload, shape = payloads.parse(lines)
        batch = pa.record_batch({"payload": payload, "shape": shape}).filter(shape.is_valid())
        growth = drift.Growth(self.root, self.columns, self.is_large)
        growth.add_day(census := payloads.census(batch, self.root))
        actions = {PART.period: Actions(self.folder / "salt", None, [(0, "some")])}
        sanitizer = Sanitizer(self.listed, {"t": growth.columns}, actions, Forgotten(), self.folder)
        receipt = Receipt()
        new = sanitizer.rows(PART, "t", batch, receipt)
        self.held = [columns.nest(columns.flatten(rows), growth.columns) for rows in self.held]
        self.held.append(new)
        pq.write_table(columns.sort(pa.Table.from_batches(self.held)), self.folder / "t.parquet")
        made = {key: column.action for key, column in growth.columns.items()}
        self.columns = retained.columns_of(pq.read_schema(self.folder / "t.parquet"), made)
        assert columns.schema_of(self.columns) == new.schema
        self.problems = reports.wrong_rules(self.root, census, [])
        said = reports.misfits("t", self.root, self.columns, receipt.misfits)
        self.said = "\n".join([*said, *reports.redactions("t", receipt.redacted)])
        return new.drop_columns("period_start").to_pylist()

    def values(self, *values):
        return [row.get("n") for row in self.load(*({"n": value} for value in values))]

    def history(self):
        return pa.Table.from_batches(self.held)["n"].to_pylist()


@pytest.fixture
def days(tmp_path):
    return lambda fields="{n: keep}": Days(tmp_path, fields)


@pytest.mark.parametrize("stray", ["oops", True, [1], {"a": 1}, 2**64])
@pytest.mark.parametrize("is_same_day", [True, False])
def test_a_stray_value_is_null_and_reported(days, stray, is_same_day):
    table, numbers = days(), list(range(300))
    for day in [[*numbers, stray]] if is_same_day else [numbers, [stray]]:
        table.values(*day)
    assert table.history() == [*numbers, None]
    assert "t.n" in table.said and "in 1 event. It is NULL" in table.said
    assert not table.problems


@pytest.mark.parametrize(
    ("first", "day", "history"),
    [
        (1, ["a"] * 99, 1),
        (1, ["a"] * 100 + [2] * 100, 1),
        (1, ["a"] * 100 + [2] * 99, "1"),
        (1, [0.5] * 99, 1),
        (1, [0.5] * 100 + ["oops"], 1.0),
        (LARGE, [0.5] * 100, str(LARGE)),
        (1, [0.5] * 100 + [LARGE], "1"),
        (0.5, [LARGE] * 100, "0.5"),
        ([LARGE], [[0.5]] * 100, [str(LARGE)]),
        ([1], ["a"] * 100, "[1]"),
    ],
)
def test_a_column_widens_for_most_of_a_day_and_rounds_nothing(days, first, day, history):
    table = days()
    table.values(first)
    table.values(*day)
    assert repr(table.history()[0]) == repr(history)


def test_no_large_integer_is_rounded(days):
    assert days().values(LARGE, LARGE, 0.5) == [LARGE, LARGE, None]
    assert days().values(0.5, 1, 2, -LARGE, 1e30) == [0.5, 1.0, 2.0, None, 1e30]
    assert days().values([0.5, LARGE]) == [["0.5", str(LARGE)]]
    assert days().values([0.5], [1], [2], [0.5, LARGE]) == [[0.5], [1.0], [2.0], None]
    assert days().values(f"a, {LARGE}, b") == [f"a, {LARGE}, b"]


@pytest.mark.parametrize("space", ["", " ", "\t", " \t "])
def test_a_huge_number_is_text_after_any_space(days, space):
    assert days().load(f'{{"n":{space}9300000000000000000}}') == [{"n": "9300000000000000000"}]


def test_a_huge_number_that_format_1_stored_as_a_number_is_null():
    assert payloads.typed(pa.array(["9300000000000000000", "1"]), pa.int64()).tolist() == [None, 1]


def test_the_list_can_widen_a_column_at_once(days):
    table = days()
    assert table.values(1) + table.values(0.5) == [1, None]
    assert "`keep as number`" in table.said
    table.relist("{n: keep as number}")
    assert table.values(0.5, "a") == [0.5, None]
    table.relist("{n: keep as text}")
    assert table.values("a") == ["a"] and table.history()[0] == "1"


def test_a_list_of_objects_needs_its_keys_listed(days):
    table = days()
    lists = [{"mail": "PLANTED", "ip": 1}], [{"ada@example.org": 1}], [1, {"a": "PLANTED"}], [[{}]]
    assert table.values(["a{"], [1, "b"], [], *lists) == [["a{"], ["1", "b"], [], *[None] * 4]
    assert table.said.endswith("\n    t:\n      n:\n        ip: country\n        mail: keep")
    assert "ada" not in table.said

    table = days("{n: {name: keep, id: hash, more: {a: keep}}}")
    items = [
        {"Name": "a", "x": "PLANTED"},
        None,
        {"name": {"x": "PLANTED"}, "more": [{"a": 1, "x": 2}]},
    ]
    assert table.values([{"name": "b"}], items, [], None) == [
        [{"more": None, "name": "b"}],
        [{"more": None, "name": "a"}, None, {"more": [{"a": 1}], "name": None}],
        [],
        None,
    ]
    assert table.values([3, {"name": 4}]) == [[None, {"more": None, "name": "4"}]]
    [[item]] = table.values([{"id": "ada"}])
    assert len(item["id"]) == 64 and table.history()[0] == [{"id": None, "more": None, "name": "b"}]


@pytest.mark.parametrize(
    ("ip", "text", "kept"),
    [
        (None, "write to ada.l+x@mail.example.org.", "write to Redacted."),
        (None, "/a?to=ada%2Bx%40example.org&b=1", "/a?to=Redacted&b=1"),
        (None, "ädá@bücher.example, a@b.co@c.org", "Redacted, Redacted"),
        (None, "logo@2x.png react@18.2.0 @ada", None),
        ("192.0.2.7", "from 192.0.2.7:443, not 192.0.2.77", "from Redacted:443, not 192.0.2.77"),
        ("192.0.2.7", "?q=a%20192.0.2.7", "?q=a%20Redacted"),
        ("192.0.2.7", "1.2.3.4", None),
        (None, "192.0.2.7", None),
        ("::ffff:192.0.2.7", "192.0.2.7", "Redacted"),
        ("198.51.100.1, 192.0.2.7:80", "192.0.2.7", "Redacted"),
        ("2001:DB8:0:0:0:0:0:1", "[2001:db8::1]:80 2001:db8::1a", "[Redacted]:80 2001:db8::1a"),
        ("2001:db8::1", "ip=2001%3Adb8%3A%3A1", "ip=Redacted"),
    ],
)
def test_addresses_in_texts_are_redacted_and_counted(days, ip, text, kept):
    table = days("{a: keep, b: keep, c: {d: keep}, from: country}")
    texts = {"a": text, "b": ["x", text], "c": [{"d": text}]}
    rows = table.load({"http": {"client_ip": ip}} | texts, {"from": ip} | texts)
    kept_texts = {"a": kept, "b": ["x", kept], "c": [{"d": kept}]} if kept else texts
    assert [{name: row[name] for name in texts} for row in rows] == [kept_texts] * 2
    assert table.said.endswith("Redacted: a 2, b 2, c.d 2.") if kept else not table.said


def test_one_events_address_may_be_anothers_version(days):
    rows = days().load({"ip": "1.2.3.4", "n": "1.2.3.4"}, {"ip": "192.0.2.1", "n": "1.2.3.4"})
    assert rows == [{"n": "Redacted"}, {"n": "1.2.3.4"}]


@pytest.mark.parametrize(
    ("text", "why"), [("ada@example.org", "e-mail addresses"), ("at 192.0.2.7", "own IP address")]
)
def test_the_audit_refuses_texts_that_were_not_redacted(days, monkeypatch, text, why):
    monkeypatch.setattr(redaction, "redact", lambda rows, *_: rows)
    with pytest.raises(DietError, match=f"audit refused.*{why}"):
        days().load({"ip": "192.0.2.7", "n": text})


def test_times_are_cut_to_the_hour_or_the_day(days):
    spellings = ["2020-02-03T04:05:06.789Z", "2020-02-03 06:05:06 +02:00", "20200203040506"]
    spellings += [1580702706, 1580702706.789, 1580702706789, "1580702706789000000"]
    for action, cut in {"hour": datetime(2020, 2, 3, 4), "day": date(2020, 2, 3)}.items():
        table = days(f"{{n: {action}}}")
        assert table.values(*spellings, "soon", True) == [cut] * 7 + [None] * 2
        assert "in 2 events" in table.said


def test_keep_all_takes_no_address_and_no_flood_of_keys(days):
    table = days("{n: keep_all}")
    odd = {"a": 1, "ip": 3221225985, "ada@example.org": 1, "192.0.2.7": 1, "l": [{"b@c.org": 1}]}
    assert table.values(odd) == [{"a": 1}]
    assert "ada" not in table.said and "192" not in table.said
    table.values({f"k{n}": n for n in range(2000)}, *[{"b": 1}] * 100)
    assert table.columns.keys() == {("n", "a"), ("n", "b")}
    assert "dropped 2,000 values" in table.said


def test_only_most_of_a_day_shows_the_list_to_be_wrong(days):
    table = days()
    for count, problems in ((1, 0), (99, 0), (100, 1)):
        assert table.values(*[{"a": 1}] * count, 1) == [None] * count + [1]
        assert len(table.problems) == problems


NAMES = ["a", "A", "b", "0", "", "a/b", "*", "İ", "\0", "a.b", "period_start", "ip", "h", "t", "c"]
ATOMS = [
    *("null", "true", "1", "-1", "0.5", "-0", "1e999", "NaN", "-Infinity", "1E2", "{}", "[]"),
    *(str(LARGE), str(2**63), str(-(2**63)), str(10**30), "9" * 5000, "[" * 28 + "1" + "]" * 28),
    *('"text"', '""', '"\\u0000"', '"\\ud800"', '"[{"', '"a@b.co@c.org"', '"1.2.3.4"', '"::1"'),
    *('"2020-01-01"', '"9999-99"', '"1580702706"', '{"a":' * 27 + "1" + "}" * 27),
]


def made_up(generator, depth):
    """JSON, at times with repeated keys. Each object also has a key that is never listed."""
    kind, space = generator.random(), generator.choice(["", " ", "\t"])
    if depth and (kind < 0.5 or depth > 3):
        return space + generator.choice(ATOMS)
    inner = [made_up(generator, depth + 1) for _ in range(generator.randrange(4))]
    if depth and kind < 0.7:
        return f"[{','.join(inner)}]"
    fields = [f"{json.dumps(generator.choice(NAMES))}:{value}" for value in inner]
    return "{" + ",".join([*fields, '"x":"PLANTED"']) + "}"


def mutated(generator, line):
    at = generator.randrange(len(line))
    return line[:at] + generator.choice(['"', "[", "}", ",", "\\", "\t", "9", ""]) + line[at + 1 :]


@pytest.mark.parametrize("seed", range(6))
def test_no_event_stops_a_table_or_gets_an_unlisted_value_through(days, monkeypatch, seed):
    generator, keeps_all = random.Random(seed), seed % 3 == 2
    fields = """{a: keep, "*": keep, "0": keep as number, h: hash, t: hour, c: edit_count_bucket,
        ip: country, a.b: os_family, b: {a: keep, t: day, h: hash, b: {a: keep}}}"""
    table = days("keep_all" if keeps_all else fields)
    monkeypatch.setattr(drift, "FEWEST_TO_COUNT", 100 if seed % 2 else 1)
    for _ in range(4 if keeps_all else 12):
        lines = [made_up(generator, 0) for _ in range(generator.choice([1, 5, 40]))]
        table.load(*lines, mutated(generator, lines[0]))
        assert keeps_all or "PLANTED" not in str(table.held[-1].to_pylist())
    [(count,)] = duckdb.sql(
        f"select count(all_of) from '{table.folder}/t.parquet' as all_of"
    ).fetchall()
    assert count == sum(map(len, table.held))
