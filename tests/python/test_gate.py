"""Break the product on purpose: the audit must refuse, or the gate turn red."""

import json
import shutil
from functools import cache

import duckdb
import pytest
from known_text_support import PAGES, TOKEN, ago, networks, settings, views
from known_text_support import loaded as loaded
from support import DAY, FIREFOX, crowd, find, line

from datadiet.dbt_plugin.project import PROJECT
from datadiet.store.catalog import read_table
from datadiet.store.sql import read_seed
from python_udfs.errors import DietError

LATER = ago(-1)
EVIDENCE = "known_text_has_its_evidence"
PROTECTED = "no_public_table_shows_a_protected_country"
RELEASED_TEXT = "released_text_is_known"
TOWNS = """
{{ config(meta={'zone': 'public'}) }}
select period_start, city, cast(sum(view_count) as bigint) as view_count
from {{ ref('pageviews_sanitized') }}
group by all
"""
TOWN_COLUMNS = """
models:
  - name: towns
    columns:
      - {name: period_start, data_type: timestamp, config: {meta: {kind: period}}}
      - {name: city, data_type: string, config: {meta: {kind: place}}}
      - {name: view_count, data_type: bigint, config: {meta: {kind: measure}}}
"""


@cache
def gate_in_memory(site):
    """The gate's queries as dbt ran them, and a copy of the home's tables to break."""
    site.call("dbt", "test", "--select", "resource_type:test")
    results = json.loads((site.folder / "dbt/target/run_results.json").read_text())["results"]
    db = duckdb.connect()
    db.execute("create schema datadiet; use datadiet")
    for file in site.home.glob("*/*/empty.parquet"):
        db.execute(f"create table {file.parent.name} as from {read_table(file.parent)}")
    for seed in PROJECT.glob("seeds/*.csv"):
        db.execute(f"create table {seed.stem} as from {read_seed(seed)}")
    return db, {result["unique_id"].split(".")[2]: result["compiled_code"] for result in results}


def turns_red(site, test, change):
    db, queries = gate_in_memory(site)
    assert not db.execute(queries[test]).fetchall()
    db.begin()
    try:
        assert db.execute(change).fetchall()[0][0], "the change finds rows"
        return bool(db.execute(queries[test]).fetchall())
    finally:
        db.rollback()


def show(text, shown_as="text", known_by="crowd"):
    return f"""
        update int_known_text set shown_as = {shown_as}, known_by = '{known_by}'
        where text = '{text}' and period_start = '{DAY}'
    """


def release(change, where="true"):
    return f"update int_released_views set {change} where {where}"


def witness(change, text="/ten"):
    return f"update int_known_text set {change} where text = '{text}' and network is not null"


BREAKS = {
    "nine networks": (EVIDENCE, show("/nine")),
    "three kinds of software": (EVIDENCE, show("/one-phone")),
    "one network's addresses": (EVIDENCE, show("/one-household")),
    "evidence too old": (EVIDENCE, show("/30-days")),
    "evidence from later": (EVIDENCE, show("/29-days").replace(f"= '{DAY}", f"< '{DAY}")),
    "token": (EVIDENCE, show(TOKEN)),
    "one engine": (EVIDENCE, show("/one-engine", known_by="crawlers")),
    "crawlers of one network": (EVIDENCE, show("/one-network", known_by="crawlers")),
    "unknown folder": (EVIDENCE, show("/blog/drafts/mine", "'/blog/drafts/*'")),
    "another page's folder": (EVIDENCE, show("/nine", "'/blog/*'")),
    "not listed": (EVIDENCE, show("/nine", known_by="public_pages")),
    "forged host": (EVIDENCE, show("ada.example.org")),
    "no majority": (EVIDENCE, show("ada.example.org", known_by="majority")),
    "typed device": (EVIDENCE, show("Ada Lovelace", known_by="list")),
    "campaign": (EVIDENCE, show("for-ada")),
    "referring site": (EVIDENCE, show("wiki.corp.example.com")),
    "witness of another page": ("witnesses_are_real", witness("text = '/nine'")),
    "witness with other software": ("witnesses_are_real", witness("software_kind = 'A, B'")),
    "person as a crawler": ("witnesses_are_real", witness("search_engine = 'Bing'")),
    "crawler as a person": ("witnesses_are_real", witness("search_engine = null", "/crawled")),
    "released title": (RELEASED_TEXT, release("shows_title = true", "page = '/nine'")),
    "released folder": (RELEASED_TEXT, release("folder = '/blog/*'", "page = '/nine'")),
    "released campaign": (RELEASED_TEXT, release("campaign = 'for-ada'")),
    "released referrer": (RELEASED_TEXT, release("referer_name = 'wiki.corp.example.com'")),
    "released host": (RELEASED_TEXT, "update int_released_buckets set project = 'ada.example.org'"),
    "released device": (
        RELEASED_TEXT,
        "update int_released_buckets set device_family = 'Ada Lovelace'",
    ),
    "old title": (
        "format_1_titles_have_min_page_ips",
        release("is_format_1 = true, shows_title = true", "page = '/nine'"),
    ),
    "two networks": ("buckets_have_min_ips", release("network = '21.0.0.'", "network = '21.0.1.'")),
    "four pages": ("buckets_have_min_pages", release("page = '/page-0'", "page > '/page-3'")),
    "one busy network": (
        "no_ip_dominates_a_bucket",
        "insert into int_released_views select v.* from int_released_views v, range(9)"
        " where network = '21.0.0.'",
    ),
    "untrue town": (
        "shown_values_are_true_of_every_view",
        "update int_released_buckets set city = 'Oslo'",
    ),
    "town without country": (
        "released_parents_hide_their_children",
        "update int_released_buckets set country = 'Redacted', country_code = 'Redacted'",
    ),
    "version without browser": (
        "hidden_parents_hide_their_children",
        "update pageviews_sanitized set browser_family = 'Redacted'",
    ),
    "bucket twice": (
        "a_bucket_has_one_set_of_values",
        "insert into int_released_buckets from int_released_buckets",
    ),
    "similar title": (
        "pageviews_equal_their_private_rows",
        "update pageviews_sanitized set page_title = '/page-9' where page_title = '/page-1'",
    ),
    "mart's campaign": (
        "pageviews_equal_their_private_rows",
        "update pageviews_sanitized set campaign = 'for-ada' where campaign = 'Redacted'",
    ),
    "protected code": (PROTECTED, "update pageviews_by_country_daily set country_code = 'IR'"),
    "protected name": (PROTECTED, "update pageviews_by_country_daily set country = 'Iran'"),
    "protected continent": (
        "rollups_are_sums",
        "update pageviews_by_country_daily set continent = 'Asia' where continent = 'Redacted'",
    ),
    "rollup": ("rollups_are_sums", "update pageviews_by_referer_daily set view_count = 1"),
    "accounting": ("accounting_adds_up", "update request_accounting set request_count = 71"),
}


@pytest.mark.parametrize(("test", "change"), BREAKS.values(), ids=BREAKS)
def test_a_broken_rule_turns_the_gate_red(loaded, test, change):
    assert turns_red(loaded, test, change)


def test_the_gate_recounts_only_where_all_the_evidence_is_held(loaded):
    assert turns_red(loaded, EVIDENCE, "delete from int_known_text where network = '11.0.3.'")
    expired = f"delete from int_known_text where period_start < '{DAY}'"
    assert not turns_red(loaded, EVIDENCE, expired)


def test_the_gate_holds_releases_to_the_current_settings(loaded):
    stricter = {
        "min_ips": 4,
        "min_pages": 7,
        "max_ip_share": 0.05,
        "min_page_ips": 11,
        "protected_countries": ["IR", "is"],
    }
    assert loaded.gate(**stricter, thresholds_since=DAY.date()) >= {
        "buckets_have_min_ips",
        "buckets_have_min_pages",
        "no_ip_dominates_a_bucket",
        EVIDENCE,
        PROTECTED,
    }
    assert loaded.gate(**stricter, public_pages="", thresholds_since=LATER.date()) == set()


def test_the_audit_refuses_weakened_models(loaded, site):
    shutil.copytree(loaded.home, site.home)
    site.settings = loaded.settings | settings(site.folder)
    one_reader = views(PAGES, ["22.0.0.1", "22.0.0.2", "22.0.0.3"], [FIREFOX], LATER)
    site.write(one_reader + views(TOKEN, networks(1), at=LATER))
    weakenings = {
        EVIDENCE: (
            "models/intermediate/traffic/known_text/int_verdicts.sql",
            "looks_secret('subject')",
            "looks_secret('field')",
        ),
        "buckets_have_min_ips": (
            "models/intermediate/traffic/requests/int_reader_views.sql",
            "select * from",
            "select * replace (ip as network) from",
        ),
    }
    site.edit_project("models/marts/towns.sql", "", TOWNS)
    site.edit_project("models/marts/towns.yml", "", TOWN_COLUMNS)
    for test, (path, sound, weak) in weakenings.items():
        site.edit_project(path, sound, weak)
        output = site.call("dbt", "run", webrequest_path=site.logs, succeeds=False)
        assert f": {test} found" in output
        site.edit_project(path, weak, sound)
    assert "refused towns" in site.call("dbt", "run", webrequest_path=site.logs, succeeds=False)
    assert site.outcomes()["withheld"] == loaded.outcomes().get("withheld", 0) + 19
    assert not find("Natanz", site.home / "public")
    assert not find(TOKEN, site.home / "public", site.home / "retained")


def test_a_home_that_was_never_run_fails_the_gate(site):
    with pytest.raises(DietError, match="never been run"):
        site.gate()
    assert not site.home.exists()
    with pytest.raises(DietError, match="matches no file"):
        site.run(webrequest_path="missing.log")
    with pytest.raises(DietError, match="No run has succeeded"):
        site.gate()


def test_no_ip_or_user_agent_is_outside_the_private_rows(site):
    site.write([*crowd(), line("198.51.100.1", at=DAY).replace("+0000", "+99x9")])
    site.call("dbt", "build", "--store-failures", "--debug", webrequest_path=site.logs)
    site.call("dbt", "test", "--store-failures", min_ips=99, succeeds=False)
    site.call("datadiet", "run", str(site.logs))
    for value in ("198.51.", FIREFOX):
        assert not find(value, site.folder / "dbt")
        holders = find(value, site.home)
        assert holders, "the search itself works"
        assert {(path.relative_to(site.home).parts[0], path.suffix) for path in holders} == {
            ("private", ".parquet")
        }
    assert (site.home / "private").stat().st_mode & 0o777 == 0o700
    assert (site.home / "retained").stat().st_mode & 0o777 == 0o750


def test_a_real_log(site, outside):
    site.call("datadiet", "run", str(outside / "access.log"))
    site.call("datadiet", "test")
    outcomes, marts = site.outcomes(), site.marts()
    assert (sum(outcomes.values()), outcomes["malformed"]) == (10_000, 1)
    browsers = site.query("""
        select browser_family from pageviews_by_browser_daily where agent_type = 'user'
        group by 1 order by sum(view_count) desc limit 3
    """)
    assert {("Chrome",), ("Firefox",)} < set(browsers)
    shutil.rmtree(site.home)
    site.call("dbt", "build", webrequest_path=outside / "access.log")
    assert site.marts() == marts
