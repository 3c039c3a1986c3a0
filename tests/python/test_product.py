"""datadiet as others get it: a wheel, a git URL, a dbt package and generated docs."""

import json
import os
import re
import subprocess
import sys
import sysconfig

import duckdb
import pytest
from support import BIN, PROJECT, crowd

from datadiet.commands.query import open_marts
from datadiet.demo import workbook


def call(*command, folder, **environment):
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=folder, env=clean | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_works_in_any_folder(site, source):
    folder, venv = site.folder, site.folder / "venv"
    requirement = f"git+{PROJECT.as_uri()}"
    if source == "wheel":
        call(BIN / "hatchling", "build", "-t", "wheel", "-d", folder, folder=PROJECT)
        [requirement] = folder.glob("*.whl")
    # The new environment borrows this one's libraries, but not its datadiet.
    call(sys.executable, "-m", "venv", venv, folder=folder)
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    install = ("install", "--no-deps", "--no-build-isolation", "--ignore-installed")
    call(venv / "bin/pip", *install, requirement, folder=folder)
    installed = set(packages.rglob("*"))
    site.write(crowd())
    (folder / "datadiet.yml").write_text("webrequest_path: logs\n")

    for command in ("run", "test"):
        call(venv / "bin/datadiet", command, folder=folder, XDG_CACHE_HOME=str(folder / "cache"))

    assert site.outcomes() == {"published": 72}
    assert packages / "datadiet/dbt/dbt_project.yml" in installed
    assert set(packages.rglob("*")) == installed
    assert os.fsencode(packages) in next((folder / "cache").rglob("*.msgpack")).read_bytes()


def test_dbt_docs_describe_everything(site):
    site.write(crowd())
    site.run()
    assert "WARNING" not in site.call("dbt", "docs", "generate")
    manifest = json.loads((site.folder / "dbt/target/manifest.json").read_text())
    ours = [
        node
        for node in [*manifest["nodes"].values(), *manifest["macros"].values()]
        if node["package_name"] == "datadiet"
        and node["resource_type"] in ("model", "seed", "macro")
    ]
    parts = [
        (n["name"], p)
        for n in ours
        for p in [n, *n.get("columns", {}).values(), *n.get("arguments", [])]
    ]
    # An engine's version of a macro is described by the macro that dispatches to it.
    assert [
        (name, p["name"]) for name, p in parts if not p["description"] and "__" not in name
    ] == []
    assert manifest["exposures"]
    assert "doc.datadiet.__overview__" in manifest["docs"]
    catalog = json.loads((site.folder / "dbt/target/catalog.json").read_text())
    assert "city" in catalog["nodes"]["model.datadiet.pageviews_sanitized"]["columns"]


CONSUMER = {
    "dbt_project.yml": "name: shop\nprofile: shop\nflags: {send_anonymous_usage_stats: false}",
    "packages.yml": f"packages: [{{local: {PROJECT}}}]",
    "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}",
    "models/visits.sql": """
        select
            range as orders, '11.0.0.' || range as ip, 'agent' as user_agent, 'a' as shop,
            timestamp '2021-10-15 12:00' as requested_at, false as sent_no_cookies,
            date '2021-10-15' - (range % 2)::int as last_access
        from range(6)""",
    "models/devices.sql": "{{ datadiet.unique_devices(ref('visits'), 'day', group_by=['shop']) }}",
    "models/buckets.sql": """
        select {{ datadiet.count_bucket('orders') }} as b from {{ ref('visits') }}""",
    "models/models.yml": """
models:
  - name: visits
    data_tests:
      - datadiet.min_distinct_per_bucket:
          arguments: {column_name: ip, bucket: [shop], at_least: "{{ var('k') }}"}
      - datadiet.max_share_per_bucket:
          arguments: {column_name: ip, bucket: [shop], at_most: 0.8}""",
}


def test_another_project_uses_the_macros_and_tests_alone(site):
    site.project = site.folder / "shop"
    (site.project / "models").mkdir(parents=True)
    for name, text in CONSUMER.items():
        (site.project / name).write_text(text)
    site.call("dbt", "deps")

    assert "Found 3 models, 2 data tests" in site.call("dbt", "build", k=6)

    with duckdb.connect(site.project / "shop.duckdb") as db:
        assert db.sql("select uniques_estimate from devices").fetchall() == [(3,)]
        counts = dict(db.sql("select b, count(*) from buckets group by b").fetchall())
    assert counts == {"0 edits": 1, "1-4 edits": 4, "5-99 edits": 1}
    assert "FAIL 1" in site.call("dbt", "test", k=7, succeeds=False)
    assert not site.home.exists()


def test_the_readmes_queries_run(site):
    site.write(crowd())
    site.run()
    queries = re.findall(r"`(select .*?)`", (PROJECT / "README.md").read_text())
    assert len(queries) >= 5
    with open_marts() as marts:
        answers = [marts.sql(query).fetchall() for query in queries]
    assert answers[0] == [("Unknown", "Linux", 72)]


def test_the_dummy_model_stores_what_the_command_draws(site):
    source, drawn = site.folder / "sales.xlsx", site.folder / "drawn.parquet"
    workbook.write(source)
    site.call("datadiet", "dummy", source, drawn, "--seed", "7", "--keep", *workbook.KEEP)
    assert "Start Date" in site.call("dbt", "run", dummy_workbook=source, succeeds=False)
    site.run(dummy_workbook=source, dummy_keep=workbook.KEEP, dummy_seed=1)
    site.call("dbt", "run", dummy_workbook=source, dummy_keep=workbook.KEEP, dummy_seed=7)
    rows = site.query("from dummy_dataset order by all")
    assert len(rows) == 1000
    assert rows == duckdb.read_parquet(str(drawn)).order("all").fetchall()
