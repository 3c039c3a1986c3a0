"""Break the product on purpose: the audit must refuse, or the gate turn red."""

import shutil
from datetime import timedelta

import duckdb
import pytest
from support import DAY, FIREFOX, crowd, find, line

from python_udfs.errors import DietError

THRESHOLDS = "macros/sanitizer/thresholds.sql"
RELEASE = "models/intermediate/traffic/release"
LATER = DAY + timedelta(days=1)
IP_MART = """
models:
  - name: readers
    config:
      meta: {zone: %s, storage: follow, follows: int_released_views}
    columns:
      - {name: %s, data_type: string, config: {meta: {kind: dimension}}}
"""


def rewrite(site, table, query):
    """Edit a table's one part. It has a file for each thread that wrote to it."""
    [part] = site.home.glob(f"*/{table}/*/")
    with duckdb.connect() as db:
        db.execute(f"create table t as from '{part}/*.parquet'")
        for file in list(part.iterdir()):
            file.unlink()
        db.execute(f"copy ({query}) to '{part}/part-0.parquet'")


@pytest.mark.parametrize(
    ("path", "old", "new", "lines", "test"),
    [
        (THRESHOLDS, "{{ var('min_ips') }}", "1", crowd(ips=2, at=LATER), "buckets_have_min_ips"),
        (
            THRESHOLDS,
            "{{ var('max_ip_share') }}",
            "1",
            crowd(1, 90, at=LATER) + crowd(3, 1, at=LATER),
            "no_ip_dominates",
        ),
        (
            f"{RELEASE}/int_popular_pages.sql",
            "count(distinct ip)",
            "99",
            crowd(3, at=LATER),
            "titles_have",
        ),
        (
            "macros/sanitizer/fields.sql",
            "'os_minor': ('os', 3)",
            "'os_minor': ('os', 0)",
            [
                line(f"11.0.0.{n}", f"/{n}", LATER, f"Mozilla/5.0 ({os})")
                for n, os in enumerate(
                    ["X11; Linux", "X11; FreeBSD", "X11; OpenBSD", "X11; Ubuntu", "Windows NT 10.0"]
                    * 2
                )
            ],
            "released_parents_hide",
        ),
        (
            "models/marts/traffic/pageviews_sanitized.sql",
            "if(shows_title, page, 'Redacted')",
            "page",
            crowd(3, at=LATER),
            "pageviews_equal",
        ),
        (
            f"{RELEASE}/int_released_buckets.sql",
            "{{ shown(field) }}",
            "{{ field }}",
            [
                line(f"11.0.0.{n}", f"/{n}", LATER, FIREFOX.replace("128", f"10{n}"))
                for n in range(9)
            ],
            "shown_values_are_true",
        ),
    ],
    ids=["ips", "share", "titles", "children", "mart", "unhidden"],
)
def test_the_audit_refuses_a_weakened_sanitizer(site, path, old, new, lines, test):
    site.write(crowd())
    site.run()
    before = site.marts(["public"])
    site.write(lines, "later.log")
    site.edit_project(path, old, new)

    output = site.call("dbt", "run", webrequest_path=site.logs, succeeds=False)

    assert f": {test}" in output
    assert site.marts(["public"]) == before
    site.run()
    assert site.gate() == set()


def test_the_gate_holds_releases_to_the_current_thresholds(site):
    site.write(crowd())
    site.run()
    raised = {"min_ips": 1000000, "min_pages": 7, "max_ip_share": 0.05, "min_page_ips": 13}
    expected = {
        "buckets_have_min_ips",
        "buckets_have_min_pages",
        "no_ip_dominates_a_bucket",
        "titles_have_min_page_ips",
    }
    assert site.gate(**raised) == expected
    assert site.gate(**raised, thresholds_since=DAY.date()) == expected
    assert site.gate(**raised, thresholds_since=LATER.date()) == set()
    assert "buckets_have_min_ips" in site.call("datadiet", "test", min_ips=1000000, succeeds=False)


def test_the_gate_tells_similar_titles_apart(site):
    read, unread = "/blog/2024/01/01/post-16", "/blog/2024/01/06/post-19"
    site.write(crowd() + [line(f"11.0.0.{n}", read) for n in range(12)])
    site.run()
    edit = f"select * replace (replace(page_title, '{read}', '{unread}') as page_title) from t"
    rewrite(site, "pageviews_sanitized", edit)
    assert {"pageviews_equal_their_private_rows", "rollups_are_sums"} <= site.gate()


def test_the_gate_finds_edited_files(site):
    site.write(crowd())
    site.run()
    shutil.copytree(site.home, site.folder / "sound")
    edits = [
        (
            "pageviews_sanitized",
            "select * replace ('Paris' as city) from t",
            "pageviews_equal_their_private_rows",
        ),
        (
            "pageviews_sanitized",
            "select * replace ('Redacted' as country) from t",
            "hidden_parents_hide_their_children",
        ),
        (
            "pageviews_sanitized",
            "select *, '11.0.0.1' as ip from t",
            "models_and_files_follow_policy",
        ),
        (
            "pageviews_sanitized",
            "select * replace (null::text as city) from t",
            "models_and_files_follow_policy",
        ),
        (
            "pageviews_by_page_daily",
            "select * replace (view_count + 1 as view_count) from t",
            "rollups_are_sums",
        ),
        (
            "request_accounting",
            "select * replace (71::bigint as request_count) from t",
            "accounting_adds_up",
        ),
        ("int_released_buckets", "from t union all from t", "a_bucket_has_one_set_of_values"),
    ]
    for table, query, test in edits:
        rewrite(site, table, query)
        assert test in site.gate(), query
        shutil.copytree(site.folder / "sound", site.home, dirs_exist_ok=True)
    assert site.gate() == set()


@pytest.mark.parametrize(
    ("zone", "column", "offence"),
    [
        ("retained", "ip", "readers keeps the personal column ip where expiry would miss it"),
        ("public", "label", "readers reads a table that is not public without declaring its own"),
    ],
)
def test_a_new_mart_that_selects_the_ip_is_refused(site, zone, column, offence):
    site.write(crowd())
    site.run()
    select = f"select period_start, ip as {column} from {{{{ ref('int_released_views') }}}}"
    site.edit_project("models/marts/readers.sql", "", select)
    site.edit_project("models/marts/readers.yml", "", IP_MART % (zone, column))
    assert offence in site.call("dbt", "run", succeeds=False)
    assert offence in site.call("dbt", "test", "--select", "test_type:singular", succeeds=False)
    assert not (site.home / zone / "readers").exists()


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
