"""A user's models: in a project of their own with datadiet as its package, and in a checkout."""

import re
import shutil
from datetime import timedelta

import duckdb
import pyarrow.parquet as pq
import pytest
from support import DAY, PROJECT, Site, crowd, find

from datadiet.cli import main

TYPES = {"period": "timestamp", "measure": "bigint"}
PAGES = "{{ ref('int_page_requests') }}"


def mart(name, zone, columns, tests="[]"):
    """YAML for a model. Each column is `name:kind`, or `name:kind:type`, or has a default last."""
    lines = []
    for column, kind, *more in (text.split(":") for text in columns.split()):
        data_type = more[0] if more else TYPES.get(kind, "string")
        meta = f"kind: {kind}" + "".join(f", default: {value}" for value in more[1:])
        lines.append(f"{{name: {column}, data_type: {data_type}, config: {{meta: {{{meta}}}}}}}")
    config = f"config: {{meta: {{zone: {zone}}}}}"
    return (
        f"models: [{{name: {name}, {config}, data_tests: {tests}, columns: [{', '.join(lines)}]}}]"
    )


def write(site, texts):
    for name, text in texts.items():
        (site.folder / name).parent.mkdir(exist_ok=True)
        (site.folder / name).write_text(text)


def counted(name, select, columns, tests="[]", zone="retained"):
    sql = f"select period_start, {select} from {PAGES} group by all"
    return {
        f"models/{name}.sql": sql,
        f"models/{name}.yml": mart(name, zone, f"period_start:period {columns}", tests),
    }


def rollup(name, measures, columns):
    sql = f"""select period_start, cast(period_start as date) as day, agent_type, {measures}
        from {{{{ ref('pageviews_sanitized') }}}} group by all"""
    yml = mart(name, "public", f"day:period:date agent_type:listed {columns}")
    return {f"models/{name}.sql": sql, f"models/{name}.yml": yml}


def few(config):
    return (
        f"[{{accepted_values: {{arguments: {{column_name: n, values: [1]}}, config: {config}}}}}]"
    )


SUM = "cast(sum(view_count) as bigint)"
SOUND = {
    "models/plain.sql": "select city, view_count from {{ ref('pageviews_sanitized') }}",
    "models/by_source.sql": "select period_start, ip from {{ source('home', 'requests') }}",
    **rollup(
        "shares", f"{SUM} as view_count, 0.5e0 as share", "view_count:measure share:measure:double"
    ),
    **counted("warned", "count(*) as n", "n:measure", few("{severity: warn}")),
    **counted("filtered", "count(*) as n", "n:measure", few("{where: n < 5}")),
    **counted("grown", "count(*) as n", "n:measure"),
}
FLOOR = (
    "[{datadiet.min_networks_per_row: {arguments: "
    "{private_rows: \"ref('int_page_requests')\", columns: [page_title], at_least: 13}}}]"
)
REFUSED = {
    "twice: rollups_are_sums": rollup("twice", f"2 * {SUM} as view_count", "view_count:measure"),
    "renamed: lasting_tables_hold_no_identifier": counted(
        "renamed", "'at ' || ip as who", "who:listed", zone="public"
    ),
    "strict: accepted_values": counted(
        "strict", "count(*) as n", "n:measure", few("{where: n > 5}")
    ),
    "rare: datadiet_min_networks_per_row": counted("rare", "page_title", "page_title:page", FLOOR),
    "single: no_large_count": counted("single", "count(*) as n", "n:measure")
    | {"tests/no_large_count.sql": "select * from {{ ref('single') }} where n > 5"},
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A project with the docs' examples and all the models above, after one `datadiet run`."""
    site = Site(tmp_path_factory.mktemp("own"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(site.folder)
        assert main(["init"]) == 0
    examples = re.findall(
        r"```\w+\n(?:--|#) (\S+)\n(.*?)```", (PROJECT / "docs/models.md").read_text(), re.S
    )
    assert len(examples) == 4
    write(
        site, dict(examples) | SOUND | {k: v for some in REFUSED.values() for k, v in some.items()}
    )
    write(site, {"models/cast.sql": f"select period_start, cast(ip as int) as n from {PAGES}"})
    site.write(crowd())
    site.output = site.call("datadiet", "run", "logs", my_own_var=1, succeeds=False)
    return site


@pytest.fixture
def own(built, tmp_path):
    """A copy of it without the models that fail."""
    site = Site(tmp_path)
    shutil.copytree(built.folder, tmp_path, symlinks=True, dirs_exist_ok=True)
    for name in ["models/cast.sql", *(name for some in REFUSED.values() for name in some)]:
        (tmp_path / name).unlink()
    for name in REFUSED:
        shutil.rmtree(next(site.home.glob(f"*/{name.split(':')[0]}")))
    site.project = tmp_path
    return site


def test_plain_sql_lands_in_the_least_open_zone_of_its_parents(built):
    public, retained = built.marts(["public"]), built.marts(["retained"])
    assert [row[1] for row in public["views_by_month"]] == [72]
    assert "plain" not in public
    assert sum(row[1] for row in retained["plain"]) == 72
    assert retained["pages_by_language"] == [(DAY, f"/page-{n}", "-", 12) for n in range(6)]
    assert built.query("select count(*) from language_requests") == [(72,)]
    assert {path.parent.name for path in built.home.glob("*/by_source")} == {"private"}


@pytest.mark.parametrize("refusal", REFUSED)
def test_the_audit_refuses(built, refusal):
    assert f"The audit refused {refusal}" in built.output
    assert built.query(f"select count(*) from {refusal.split(':')[0]}") == [(0,)]


def test_the_audit_honours_where_and_severity(built):
    assert built.query("select n from warned union all select n from filtered") == [(72,), (72,)]
    assert "Warning: accepted_values_warned" in built.output


def test_a_failed_cast_quotes_no_address(built):
    assert "Conversion Error" in built.output
    assert "198.51." not in built.output


def test_a_table_gains_a_column_and_a_ratio_is_not_summed(own):
    write(own, counted("grown", "count(*) as n, 'new' as era", "n:measure era:listed:string:old"))
    own.write(crowd(at=DAY + timedelta(days=1)) + crowd(network="11.0.0"), "more.log")
    own.call("datadiet", "run", "logs")
    marts = own.marts()
    assert sorted(row[1:] for row in marts["grown"]) == [(72, "new"), (144, "new")]
    assert {row[-1] for row in marts["shares"]} == {0.5}

    write(
        own,
        counted(
            "grown",
            "count(*) as n, 'x' as era, 7::bigint as m",
            "n:measure era:listed m:measure:bigint:0",
        ),
    )
    own.call("dbt", "run")
    assert {row[2:] for row in own.marts()["grown"]} == {("new", 0)}
    first, *others = map(pq.read_schema, own.home.glob("retained/grown/*.parquet"))
    assert others and all(schema.equals(first) for schema in others)
    assert "leaves releases, sums and public/ as they are" in own.call(
        "dbt", "run", "--full-refresh"
    )
    assert {row[2:] for row in own.marts()["grown"]} == {("x", 7)}
    assert "gate passed" in own.call("datadiet", "test")


def test_a_change_that_old_rows_cannot_follow_is_refused(own):
    before = own.marts()
    write(
        own,
        counted("grown", "'x' as n", "n:listed")
        | counted("warned", "count(*) as n, 'x' as m", "n:measure m:listed"),
    )
    output = own.call("datadiet", "run", succeeds=False)
    assert "grown holds the column n as int64, which must stay as it is" in output
    assert "its new column m needs meta.default" in output
    assert own.marts() == before


def test_the_policy_refuses_before_anything_runs(own):
    arguments = "{private_rows: x, columns: [], measures: []}"
    floor = "[{datadiet.equals_private_rows: {arguments: " + arguments + "}}]"
    write(own, counted("a", "ip", "ip:listed") | counted("b", "page_title as t", "t:page", floor))
    write(own, counted("c", "page_title, project", "page_title:page project:place", zone="public"))
    write(
        own,
        {"models/by_source.yml": mart("by_source", "retained", "period_start:period who:listed")},
    )
    write(own, {"models/d.sql": "{{ config(materialized='incremental') }} select 1 as n"})
    output = own.call("datadiet", "run", succeeds=False)
    for offence in (
        "a keeps the personal column ip",
        "b takes t out of private/ without a min_networks_per_row test",
        "c sets a page beside a place or software",
        "by_source is kept for ever, so it must read the home's tables, and through ref()",
        "d must have no materialization",
    ):
        assert offence in output
    assert not (own.home / "retained/a").exists()


def test_the_gate_finds_what_no_model_wrote(own):
    strays = ["public/access.log", "retained/grown/export.csv", "public/old_mart/rows.parquet"]
    write(own, {f"home/{name}": "x" for name in strays})
    [file] = own.home.glob("retained/pages_by_language/2*.parquet")
    duckdb.sql(f"select * replace ('198.51.1.100' as language) from '{file}'").write_parquet(
        f"{file}.new"
    )
    file.with_name(f"{file.name}.new").replace(file)
    output = own.call("datadiet", "test", succeeds=False)
    assert all(f"{name} belongs to no model" in output for name in strays)
    assert "lasting_tables_hold_no_identifier: 1 offenders" in output


def test_dbt_show_keeps_private_rows_out_of_its_log(site):
    site.write(crowd())
    site.run()
    private = ["--inline", "select * from {{ ref('stg_webrequests') }}"]
    assert "Private rows are personal" in site.call("dbt", "show", *private, succeeds=False)
    assert "/page-" in site.call(
        "dbt", "show", "--inline", "from {{ ref('pageviews_by_page_daily') }}"
    )
    assert not find("198.51.", site.folder / "dbt")


def test_an_installed_datadiet_runs_the_checkout_it_is_called_in(site, monkeypatch):
    site.edit_project("models/marts/plain.sql", "", SOUND["models/plain.sql"])
    site.write(crowd())
    monkeypatch.chdir(site.project)
    site.run()
    assert sum(row[1] for row in site.marts()["plain"]) == 72


def test_the_study_runs_in_a_project_of_ones_own(own):
    assert "72 requests" in own.call("datadiet", "study")
