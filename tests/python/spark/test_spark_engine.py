"""The engine by itself: regular expressions, and how it writes."""

import random
import shutil
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from datadiet.dbt_plugin.spark import Spark
from datadiet.dbt_plugin.spark_regex import to_java
from datadiet.store import files, schemas
from datadiet.store.build import Layout
from datadiet.store.models import Column, Model
from python_udfs.errors import DietError

ATOM_TEXT = r"""a é É 1 . $ ^ \b \B \s \S \w \d \pL \p{Greek} \p{^Lu} \Q$[\E \$ \x{e9} ] & (?i) (?s)
(?P<a_b>a|1) [[:alpha:]] [^[:digit:]] [[:^space:]] [[:punct:]a] []a] [^]a] [a[] [a&&b] [$.] [^\s]
a* .+ (?:é|$)"""
BRACES = ["/{lang}/", "{", "}", "[{]", "a{2}", "a{2,}", "a{0,1}b", "a{,1}", "a{02}", "a{1"]
LETTERS = "aAbéÉλ1 $[]&:\n\r\v\u2028"


@pytest.fixture
def engine(tmp_path):
    engine = Spark(tmp_path)
    yield engine
    engine.stop()


def test_a_pattern_matches_what_it_matches_on_duckdb(engine):
    chance = random.Random(1)
    words = ["".join(chance.choices(LETTERS, k=chance.randint(0, 3))) for _ in range(300)]
    texts, atoms, cases = pa.array([*words, *BRACES, "aa"]), ATOM_TEXT.split(), []
    patterns = ["".join(chance.sample(atoms, chance.randint(1, 3))) for _ in range(500)]
    for pattern in patterns + BRACES:
        expected = pc.match_substring_regex(texts, pattern).to_pylist()
        cases += [
            {"pattern": pattern, "java": to_java(pattern), "text": text, "expected": matches}
            for text, matches in zip(texts.to_pylist(), expected, strict=True)
        ]
    rows = engine.from_arrow(pa.Table.from_pylist(cases))
    assert rows.where("regexp_like(text, java) != expected").take(5) == []


def test_lasting_parts_are_sorted_and_keep_their_contract(engine, tmp_path):
    """More periods than Spark keeps files open for, and titles too long for statistics."""
    chance = random.Random(1)
    hours = [datetime(2020, 1, 1) + timedelta(hours=chance.randrange(20)) for _ in range(2000)]
    titles = [f"{chance.random()}{'x' * 5000}" for _ in hours]
    columns = [Column("period_start", pa.timestamp("us"), {}), Column("title", pa.string(), {})]
    model = Model("pages", {}, {"zone": "public"}, columns)
    rows = engine.from_arrow(pa.table([hours, titles], schema=model.schema)).repartition(3)
    engine.write(
        rows,
        str(tmp_path / "out"),
        Layout("period_start", ["period_start", "title"], "zstd"),
    )
    written = files.parquet_files(tmp_path / "out")
    found = [row for file in written for row in pq.ParquetFile(file).read().to_pylist()]
    assert [tuple(row.values()) for row in found] == sorted(zip(hours, titles, strict=True))
    assert [breach for file in written for breach in schemas.breaches(model, file)] == []


def test_a_written_column_may_hold_null_as_in_the_schema_file(engine, tmp_path):
    engine.write(engine.sql("select 1 as one"), str(tmp_path / "out"), Layout(None, [], "none"))
    found = {pq.read_schema(file).remove_metadata() for file in files.parquet_files(tmp_path)}
    assert found == {pa.schema({"one": pa.int32()})}


def test_rows_that_do_not_reach_the_home_stop_the_run(engine, tmp_path, monkeypatch):
    listed = files.parquet_files

    def on_another_node(folder):
        shutil.move(listed(folder)[0], tmp_path)
        return listed(folder)

    monkeypatch.setattr(files, "parquet_files", on_another_node)
    with pytest.raises(DietError, match=r"wrote 10 rows, but .* holds 5\. Every node must mount"):
        engine.write(engine.session.range(10), str(tmp_path / "out"), Layout(None, [], "none"))


def test_pieces_are_answered_in_order_and_a_refusal_stays_plain(engine, tmp_path):
    def refuse(piece):
        raise DietError(f"{piece} is wrong.")

    assert engine.map_pieces(range(5), lambda n: {n}) == [{0}, {1}, {2}, {3}, {4}]
    with pytest.raises(DietError, match=r"^a is wrong\.$"):
        engine.map_pieces(["a"], refuse)

    path, table = tmp_path / "damaged.parquet", pa.table({"id": ["a"] * 9})
    pq.write_table(table, path)
    path.write_bytes(b"PAR1" + b"\xff" * 9 + path.read_bytes()[13:])
    with pytest.raises(DietError, match=rf"^{path} could not be read"):
        engine.to_arrow(engine.table(engine.read_input_files([path], table.schema)))
