import csv
import io
import json
import os
import pty
import subprocess

import duckdb
import pytest
from support import BIN

from datadiet import cli

LONG = "/" + "long" * 200
TITLES = ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "'=1", '/a,"b"\n', "-", LONG, "/é\x1b[2J\x9b"]
ALL = "select page_title, view_count from pageviews_by_page_daily order by view_count"


@pytest.fixture
def query(site, capsys):
    for zone in ("public", "retained"):
        (site.home / zone).mkdir(parents=True)
        with duckdb.connect(site.home / zone / "marts.duckdb") as db:
            db.execute(
                "create table pageviews_by_page_daily as "
                "select unnest($1) as page_title, unnest(range(-1, len($1) - 1)) as view_count",
                [TITLES],
            )

    def query(sql, *arguments, status=0):
        assert cli.main(["query", sql, *arguments]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return query


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(query):
    rows = list(csv.reader(io.StringIO(query(ALL, "--format", "csv"))))
    assert rows[:2] == [["page_title", "view_count"], ["'=1+1", "-1"]]
    assert [row[0] for row in rows[1:]] == [f"'{title}" for title in TITLES[:6]] + TITLES[6:]
    pivot = "pivot (select '=1' as title) on title using count(*)"
    assert query(pivot, "--format", "csv") == "'=1\n1\n"


def test_json_has_the_values_unchanged(query):
    rows = json.loads(query(ALL, "--format", "json"))
    assert rows == [{"page_title": title, "view_count": n - 1} for n, title in enumerate(TITLES)]
    odd = query(
        "select sum(3) as n, 'nan'::double as x, date '2027-01-31' as d", "--format", "json"
    )
    assert json.loads(odd) == [{"n": 3, "x": None, "d": "2027-01-31"}]
    assert json.loads(query(f"{ALL} limit 0", "--format", "json")) == []


@pytest.mark.parametrize(("form", "other_lines"), [("table", 1), ("csv", 1), ("json", 2)])
def test_a_pipe_gets_every_row_and_whole_columns(query, form, other_lines):
    assert len(query("from range(25000)", "--format", form).splitlines()) == 25000 + other_lines
    assert LONG in query(ALL, "--format", form)


def test_a_title_cannot_steer_the_terminal(query):
    assert r"/é\x1b[2J\x9b" in query(ALL)
    reader, terminal = pty.openpty()
    sql = f"{ALL} desc limit 1"
    subprocess.run([BIN / "datadiet", "query", sql], stdout=terminal, check=True)
    shown = os.read(reader, 10_000).decode()
    assert "│" in shown and "/é" in shown and "\x1b[2J" not in shown and "\x9b" not in shown


def test_a_reader_that_leaves_is_no_error(query):
    command = [BIN / "datadiet", "query", "from range(1000000)", "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"range\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("sql", "hint"),
    [
        ("from pageviews", "Did you mean pageviews_by_page_daily?"),
        ("from pagevews_by_page_day", "Did you mean pageviews_by_page_daily?"),
        ("select title from pageviews_by_page_daily", "Did you mean page_title?"),
        ("select p.views from pageviews_by_page_daily p", "Did you mean view_count?"),
        ("select ip from pageviews_by_page_daily", "There are page_title, view_count."),
        ("selec 1", "syntax error"),
    ],
)
def test_a_wrong_name_gets_the_near_ones(query, sql, hint):
    assert hint in query(sql, status=1)
