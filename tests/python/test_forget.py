"""`datadiet forget`, on copies of one home with three days of requests and events."""

import json
import re
import shutil
from datetime import timedelta

import duckdb
import pyarrow as pa
import pytest
from events_support import Events
from support import DAY, FIREFOX, Site, find, line

from datadiet.cli import main
from datadiet.demo import geo
from datadiet.store import files, sightings
from datadiet.store.forgotten import ANY_PAGE, FUNCTION, PAGE, Forgotten
from datadiet.store.home import Home

CHROME = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/126.0.0.0 Safari/537.36"
PAGES = [*(f"/page-{n}" for n in range(5)), "/people/ada", "/people/bob/cv"]
GERMANY, ENGLAND, SCOTLAND = 1, 2, 12
DAYS = [DAY + timedelta(days=n) for n in range(3)]
ALLOWLIST = "clicks:\n  page: keep\n  user: {id: keep, tags: keep}\n"


def readers(at):
    """Eight networks in each place read every page."""
    return [
        line(geo.address(place, 256 * network + 1), page, at, agent)
        for place, agent in [(GERMANY, FIREFOX), (ENGLAND, FIREFOX), (SCOTLAND, CHROME)]
        for network in range(8)
        for page in PAGES
    ]


def clicks(at):
    ada = {"page": "https://example.org/people/ada/?tab=1", "user": {"id": 7, "tags": ["ada", "x"]}}
    other = {"page": "/page-1", "user": {"id": 8, "tags": ["y"]}}
    return [{"dt": f"{at:%FT%TZ}"} | event for event in (ada, other)]


def site_in(folder):
    site = Site(folder)
    site.settings = {
        "public_pages": "/(page-[0-9]+|people/.*)",
        "geoip_database": geo.write(folder / "geo.mmdb"),
    }
    return site


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        site = site_in(tmp_path_factory.mktemp("original"))
        patch.setenv("DATADIET_HOME", str(site.home))
        site.write([text for day in DAYS for text in readers(day)])
        Events(site).write("clicks/a.jsonl", *(event for day in DAYS for event in clicks(day)))
        Events(site).run(ALLOWLIST)
    return site


@pytest.fixture
def site(original, tmp_path, monkeypatch):
    site = site_in(tmp_path)
    shutil.copytree(original.folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("DATADIET_HOME", str(site.home))
    monkeypatch.chdir(tmp_path)
    return site


@pytest.fixture
def forget(capsys):
    def run(*arguments, execute=True):
        capsys.readouterr()
        assert main(["forget", *arguments]) == 0
        printed = capsys.readouterr().out
        if execute:
            checksum = re.search(r"--execute (\w+)", printed)[1]
            assert main(["forget", *arguments, "--execute", checksum]) == 0
        return printed

    return run


def views(site, columns, table="pageviews_sanitized"):
    rows = site.query(f"select {columns}, sum(view_count) from {table} group by all")
    return {"|".join(map(str, row[:-1])): row[-1] for row in rows}


def lasting(site):
    return [site.home / name for name in ("public", "retained")]


def contents(site):
    return {path: path.read_bytes() for path in site.home.rglob("*") if path.is_file()}


def offences():
    home = Home()
    home.open()
    try:
        return sightings.offences(home)
    finally:
        home.close()


def test_a_dry_run_changes_nothing_and_its_checksum_fits_no_other_request(site, forget, capsys):
    before = contents(site)
    printed = forget("--page", "/people/ada", "--day", f"{DAY:%F}", execute=False)
    assert "would hide 3 value(s) of public/pageviews_by_page_daily.page_title" in printed
    assert "would remove 168 row(s) of private/stg_webrequests" in printed
    assert "ada" not in printed
    checksum = re.search(r"--execute (\w+)", printed)[1]
    for arguments, words in [
        (["--page", "/people/bob", "--day", f"{DAY:%F}", "--execute", checksum], "does not match"),
        (["--page", "/people/ada", "--execute", checksum], "does not match"),
        (["--value", "town=Berlin"], "The fields are: "),
        (["--value", "outcome=published"], "The fields are: "),
        (["--value", "view_count=1"], "The fields are: "),
        (["--page", "Redacted"], "cannot be forgotten"),
    ]:
        assert main(["forget", *arguments]) == 1
        assert words in capsys.readouterr().err
    for arguments in ["--page=", "--value=city", "--value=city=", "--day=9.3.", "--day=2999-01-01"]:
        with pytest.raises(SystemExit, match="2"):
            main(["forget", arguments])
    assert "check its spelling" in forget("--page", "/people/Ada", execute=False)
    assert "leaving 21 value(s) of " in forget("--value", "city=Berlin", execute=False)
    assert contents(site) == before


def test_pages_and_values_are_hidden_now_and_in_later_runs(site, forget):
    secrets = ["/people/", "Germany", "Berlin", "Scotland", "Inverness", "Chrome"]
    assert all(find(text, *lasting(site)) for text in secrets)
    forget("--page", "/people/ada", "--page", "/people/bob/*", "--value", "country_code=DE")
    values = ["subdivision=Scotland", "browser_family=Chrome", "user.id=7", "tags=ada"]
    forget(*(f"--value={value}" for value in values))

    def check(loads):
        each = 8 * loads
        titles = {f"/page-{n}": 3 * each for n in range(5)} | {"Redacted": 6 * each}
        assert views(site, "page_title") == titles
        assert views(site, "page_title", "pageviews_by_page_daily") == titles
        assert views(site, "continent, country, subdivision, city, browser_major") == {
            "Redacted|Redacted|Redacted|Redacted|128": 7 * each,
            "Europe|United Kingdom|England|London|128": 7 * each,
            "Europe|United Kingdom|Redacted|Redacted|Redacted": 7 * each,
        }
        hidden_rows = "select count(*) from pageviews_by_page_daily where page_title = 'Redacted'"
        assert site.query(hidden_rows) == [(loads,)]
        kept = "select page, user.id, user.tags, count(*) from clicks group by all order by all"
        assert site.query(kept) == [
            ("/page-1", 8, ["y"], loads),
            ("Redacted", None, ["Redacted", "x"], loads),
        ]
        state = (site.home / "state.json").read_text()
        assert not [text for text in secrets if find(text, *lasting(site)) or text in state]

    check(loads=3)
    # A new day, and a supplement.
    moments = [DAY + timedelta(days=3), DAY + timedelta(hours=1)]
    site.write([text for at in moments for text in readers(at)], "later.log")
    Events(site).write("clicks/b.jsonl", *(event for at in moments for event in clicks(at)))
    Events(site).run()
    check(loads=5)
    assert site.gate() == set()


def test_it_needs_no_raw_data_and_the_gate_sees_a_value_come_back(site, original, forget):
    shutil.rmtree(site.home / "private")
    shutil.rmtree(site.logs)
    forget("--page", "https://example.org/people/ada/index.html")
    assert not find("/people/ada", *lasting(site))
    assert sum(views(site, "page_title").values()) == 3 * 168
    assert site.gate() == set()

    table = "retained/events_sanitized/clicks"
    shutil.copytree(original.home / table, site.home / table, dirs_exist_ok=True)
    assert "nothing_forgotten_is_back" in site.gate()


def test_a_day_goes_from_every_table_and_stays_gone(site, original, forget):
    def tables_with_the_day():
        return {
            path.parent.name
            for path in site.home.glob("*/[!_]*/**/[0-9]*.parquet")
            for column in {"period_start", "day", "hour"}
            & set(duckdb.read_parquet(str(path)).columns)
            if duckdb.read_parquet(str(path)).filter(f"{column}::date = '{DAYS[1]:%F}'").fetchall()
        }

    assert {
        "stg_webrequests",
        "stg_events",
        "clicks",
        "pageviews_sanitized",
    } < tables_with_the_day()
    forget("--day", f"{DAYS[1]:%F}")
    assert tables_with_the_day() == set()
    site.write(
        readers(DAYS[1] + timedelta(hours=1)) + readers(DAY + timedelta(days=3)), "later.log"
    )
    Events(site).write("clicks/b.jsonl", *clicks(DAYS[1] + timedelta(hours=1)))
    Events(site).run()
    assert tables_with_the_day() == set()
    assert list(views(site, "day", "pageviews_by_page_daily").values()) == [168] * 3
    assert site.gate() == set()

    table = "private/stg_webrequests"
    shutil.copytree(original.home / table, site.home / table, dirs_exist_ok=True)
    assert offences() == [f"{table} holds the forgotten day {DAYS[1]:%F}"]


@pytest.mark.parametrize("renames", [None, 0, 2, 5])
def test_a_killed_forget_is_harmless_or_is_finished(site, forget, monkeypatch, renames):
    """Without `renames`, it is killed just before its commit point."""
    left, move = iter(range(renames or 0)), files.move_into_place

    def move_or_die(*arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        move(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        owner, name = (Home, "begin_commit") if renames is None else (files, "move_into_place")
        patch.setattr(owner, name, move_or_die)
        forget("--page", "/people/ada")
    assert offences() == []
    is_recorded = "forgotten" in json.loads((site.home / "state.json").read_text())
    assert is_recorded == (renames is not None) == (not find("/people/ada", *lasting(site)))
    assert views(site, "page_title") == views(site, "page_title", "pageviews_by_page_daily")
    assert sum(views(site, "page_title").values()) == 3 * 168


@pytest.mark.parametrize(
    ("given", "hidden", "shown"),
    [
        ("/a/b", "/a/b /a/b/ /a/b/* /a/b/index.html http://x/a/b?c", "/a /a/* /a/bc /a/b/c /A/b"),
        ("/a/*", "/a /a/* /a/b/c https://x/a/b", "/ /ab /b/a a"),
        ("/", "/ /index.html http://x", "/a /a/*"),
        ("https://x/caf%C3%A9#top", "/café", "/cafe"),
        ("Ada?", "Ada?", "Ada /Ada"),
    ],
)
def test_what_a_page_stands_for(given, hidden, shown):
    forgotten = Forgotten().with_value(ANY_PAGE, PAGE, given)
    texts = f"{hidden} {shown}".split()
    assert [text for text in texts if ANY_PAGE in forgotten.fields_of(text)] == hidden.split()


def test_a_users_columns_go_by_their_class_and_shares_are_not_added():
    forgotten = Forgotten().with_value("city", "place", "Hilo").with_value(ANY_PAGE, PAGE, "/a")
    kinds = {"town": "place", "subdivision": "place", "url": "page", "n": "measure"}
    rows = pa.table(
        {"town": ["Hilo", "Redacted"], "subdivision": ["Hilo"] * 2, "url": ["/a", "/a/"]}
    )

    def hidden(measures):
        table = rows.append_column("n", pa.array(measures))
        with duckdb.connect() as db:
            db.create_function(FUNCTION, forgotten.function, ["varchar"], "varchar", type="arrow")
            db.register("mart", table)
            query = forgotten.rows("from mart", kinds, table.schema)
            assert not any(text in query for text in [forgotten.salt, *forgotten.digests, "Hilo"])
            return db.execute(query).fetchall()

    assert hidden([1, 2]) == [("Redacted", "Hilo", "Redacted", 3)]
    assert hidden([0.5, 0.5]) == [("Redacted", "Hilo", "Redacted", 0.5)] * 2
