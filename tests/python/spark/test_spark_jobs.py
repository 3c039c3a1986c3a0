"""Whole runs: on a local Spark, on a standalone cluster, and through Spark Connect."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from datetime import timedelta

import pytest
from log_support import WRITERS, Request
from spark_support import QUICK, QUICK_JAVA, assert_same_marts, free_port, server
from support import DAY, crowd, find, line

from benchmarks.spark import EVENT_LOG, finished_tasks
from datadiet.dbt_plugin.project import PROJECT, failures
from datadiet.demo.inputs import write_all

DEPLOY = "org.apache.spark.deploy"
YARDSTICK = {"site": "wikimedia", "webrequest_format": "wikimedia_parquet", "dp_rho": 0.015}
NOISY = "public/readers_by_country_and_page_daily"
SITEMAP = """<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://example.org/rare</loc></url></urlset>"""
# Its rows have fewer networks than its test asks for.
UNSAFE_SQL = "select period_start, page_title from {{ ref('int_page_requests') }} group by all"
UNSAFE_YAML = """
models:
  - name: unsafe
    config: {meta: {zone: retained}}
    data_tests:
      - datadiet.min_networks_per_row:
          arguments: {private_rows: "ref('int_page_requests')", columns: [page_title]}
    columns:
      - {name: period_start, data_type: timestamp, config: {meta: {kind: period}}}
      - {name: page_title, data_type: string, config: {meta: {kind: page}}}
"""


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """A master, and a worker that starts two executor processes of one core each."""
    port, worker_port = free_port(), free_port()
    url, place = f"spark://127.0.0.1:{port}", ("--host", "127.0.0.1", "--webui-port", 0)
    master = (f"{DEPLOY}.master.Master", *place, "--port", port)
    worker = (f"{DEPLOY}.worker.Worker", *place, "--port", worker_port, "-c", 2, "-m", "2g")
    monkeypatch.setenv("DATADIET_SPARK", url)
    monkeypatch.setenv("DATADIET_SPARK_CONF", f"{QUICK} {EVENT_LOG} spark.executor.cores=1")
    with (
        server(tmp_path / "master", port, "spark-class", *master),
        server(tmp_path / "worker", worker_port, "spark-class", *worker, "-d", "work", url),
    ):
        yield


@pytest.fixture
def connect_server(tmp_path, monkeypatch):
    port = free_port()
    settings = {
        "connect.grpc.binding.address": "127.0.0.1",
        "connect.grpc.binding.port": port,
        "driver.extraJavaOptions": QUICK_JAVA,
        "ui.enabled": "false",
    }
    arguments = [word for k, v in settings.items() for word in ("--conf", f"spark.{k}={v}")]
    arguments += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    monkeypatch.setenv("DATADIET_SPARK", f"sc://127.0.0.1:{port}")
    monkeypatch.setenv("DATADIET_SPARK_CONF", "spark.sql.shuffle.partitions=4")
    with server(tmp_path / "server", port, "spark-submit", "--master", "local[2]", *arguments):
        yield


def test_the_demo_gives_the_same_marts_and_shows_no_salt(duck, spark, monkeypatch):
    settings = write_all(duck.folder / "inputs")
    duck.run(**settings)
    salts = shutil.copytree(duck.home / "private/_salts", spark.home / "private/_salts")
    everything = f"{EVENT_LOG} spark.log.level=INFO spark.sql.maxPlanStringLength=10000000"
    monkeypatch.setenv("DATADIET_SPARK_CONF", f"{QUICK} {everything}")
    monkeypatch.setenv("DBT_LOG_LEVEL_FILE", "debug")

    output = spark.call("datadiet", "run", "--target=spark", **settings)

    assert_same_marts(duck, spark)
    assert "INFO Executor" in output
    assert find("MapInArrow", spark.home / "private/_spill/events")
    for salt in salts.iterdir():
        assert find(salt.read_text(), spark.home) == [salt]
        assert salt.read_text() not in output
    monkeypatch.setenv("DATADIET_SPARK_CONF", QUICK)
    assert spark.gate(**settings) == set()


def test_two_executors_share_a_yardstick_hour(duck, spark, cluster):
    hour = duck.logs / "hour.parquet"
    maker = PROJECT / "benchmarks/yardstick/make_hour.py"
    subprocess.run([sys.executable, maker, hour, "--views", "200000"], check=True)
    duck.run(**YARDSTICK)

    spark.call("datadiet", "run", "--target=spark", hour, **YARDSTICK)

    rows = Counter()
    for task in finished_tasks(spark.home):
        read = task["Task Metrics"]["Shuffle Read Metrics"]["Total Records Read"]
        rows[task["Task Info"]["Executor ID"]] += read
    assert rows.keys() == {"0", "1"}
    assert min(rows.values()) > 200_000
    assert_same_marts(duck, spark, but=[NOISY])
    readers = "from int_counted_readers order by all"
    assert spark.query(readers) == duck.query(readers) != []
    keys = "select project, country_code, page_title from int_noisy_readers order by all"
    assert spark.query(keys) == duck.query(keys) != []
    spark.target = "duckdb"
    assert spark.gate(**YARDSTICK) == set()


def test_a_project_switches_to_spark_connect_and_keeps_its_history(duck, spark, connect_server):
    """It has forgotten a page. Then come late lines, another format, a sitemap and own models."""
    duck.write(crowd())
    duck.run()
    forget = ("datadiet", "forget", "--page=/page-0")
    duck.call(*forget, "--execute", re.search(r"--execute (\w+)", duck.call(*forget))[1])
    shutil.copytree(duck.home, spark.home)

    later = DAY + timedelta(days=1)
    rare = line("198.51.1.100", "/rare", later)
    duck.write([*crowd(), *crowd(network="203.0.113"), *crowd(at=later), rare])
    duck.write(WRITERS["caddy"].file([Request(url="/page-1", at=later)]), "caddy.log")
    (duck.folder / "sitemap.xml").write_text(SITEMAP)
    duck.call("datadiet", "init")
    examples = re.findall(
        r"```\w+\n(?:--|#) (\S+)\n(.*?)```", (PROJECT / "docs/models.md").read_text(), re.S
    )
    for name, text in [
        *examples,
        ("models/unsafe.sql", UNSAFE_SQL),
        ("models/unsafe.yml", UNSAFE_YAML),
    ]:
        (duck.folder / name).write_text(text)
    spark.folder = duck.folder
    for site in (duck, spark):
        arguments = ("run", f"--target={site.target}", duck.logs)
        output = site.call("datadiet", *arguments, sitemap_path="sitemap.xml", succeeds=False)
        assert "audit refused unsafe: datadiet_min_networks_per_row" in output

    assert_same_marts(duck, spark)
    assert spark.outcomes() == {"published": 217, "withheld": 1}
    titles = {title for (title,) in spark.query("select page_title from pageviews_sanitized")}
    assert titles == {"Redacted", "/rare", *(f"/page-{n}" for n in range(1, 6))}
    assert find("/page-0", spark.home / "public", spark.home / "retained") == []
    assert spark.query("from pages_by_language") != spark.query("from unsafe") == []
    assert spark.marts()["views_by_month"] == duck.marts()["views_by_month"]

    floors = ("test", "--select=buckets_have_min_ips", "--select=buckets_have_min_pages")
    failed = failures(spark.in_process({"min_ips": 1000}).invoke(*floors))
    assert [(test.node.name, test.status) for test in failed] == [("buckets_have_min_ips", "fail")]


def test_what_cannot_work_is_refused_before_spark_starts(spark, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", "/no/java")
    output = spark.call("dbt", "run", "--target=spark", succeeds=False)
    assert "use `datadiet run --target spark`" in output
    spark.write(crowd())
    output = spark.call("datadiet", "run", "--target=spark", spark.logs, succeeds=False)
    assert output.count("needs Java 17") == 1
    spark.call("datadiet", "run", spark.logs)
    output = spark.call("datadiet", "test", "--target=spark", succeeds=False)
    assert output.count("needs Java 17") == 1
    assert "FAILED" not in output
    spark.home = "hdfs://127.0.0.1/datadiet"
    assert "is a URL" in spark.call("datadiet", "run", "--target=spark", succeeds=False)
