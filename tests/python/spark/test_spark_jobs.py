"""Whole runs: on a local Spark, on a standalone cluster, and through Spark Connect."""

import shutil
import subprocess
import sys
from collections import Counter
from datetime import timedelta

import pytest
from spark_support import QUICK, QUICK_JAVA, assert_same_marts, free_port, server
from support import DAY, crowd, find

from benchmarks.spark import EVENT_LOG, finished_tasks
from datadiet import project
from datadiet.demo.inputs import write_all
from python_udfs.errors import DietError

DEPLOY = "org.apache.spark.deploy"
YARDSTICK = {"site": "wikimedia", "webrequest_format": "wikimedia_parquet"}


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
    assert spark.gate(**settings) == duck.gate(**settings) == set()


def test_two_executors_share_a_yardstick_hour(duck, spark, cluster):
    hour = duck.logs / "hour.parquet"
    maker = project.PROJECT / "benchmarks/yardstick/make_hour.py"
    subprocess.run([sys.executable, maker, hour, "--views", "200000"], check=True)
    duck.run(**YARDSTICK)

    spark.call("datadiet", "run", "--target=spark", hour, **YARDSTICK)

    rows = Counter()
    for task in finished_tasks(spark.home):
        read = task["Task Metrics"]["Shuffle Read Metrics"]["Total Records Read"]
        rows[task["Task Info"]["Executor ID"]] += read
    assert rows.keys() == {"0", "1"}
    assert min(rows.values()) > 200_000
    assert_same_marts(duck, spark)
    assert "gate passed" in spark.call("datadiet", "test", "--target=spark", **YARDSTICK)
    assert duck.gate(**YARDSTICK) == set()


def test_a_site_switches_to_spark_connect_and_keeps_its_history(duck, spark, connect_server):
    log = duck.write(crowd())
    duck.run()
    shutil.copytree(duck.home, spark.home)
    duck.write(crowd() + crowd(network="203.0.113") + crowd(2, at=DAY + timedelta(days=1)))
    duck.run()

    spark.call("datadiet", "run", "--target=spark", log)

    assert spark.outcomes() == {"published": 144, "withheld": 12}
    assert_same_marts(duck, spark)
    assert "gate passed" in spark.call("datadiet", "test", "--target=spark")
    spark.target = "duckdb"
    assert spark.gate() == set()


def test_a_weakened_sanitizer_is_refused(duck, spark, monkeypatch):
    duck.write(crowd())
    duck.run()
    shutil.copytree(duck.home, spark.home)
    spark.write(crowd(ips=2, at=DAY + timedelta(days=1)))
    spark.edit_project("macros/sanitizer/thresholds.sql", "{{ var('min_ips') }}", "1")
    monkeypatch.setattr(project, "PROJECT", spark.project)

    with pytest.raises(DietError, match="audit refused int_released_views: buckets_have_min_ips"):
        spark.run()

    assert spark.marts(["public"]) == duck.marts(["public"])
    assert "buckets_have_min_ips" in spark.gate(min_ips=1000)


def test_what_cannot_work_is_refused_before_spark_starts(spark, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", "/no/java")
    output = spark.call("dbt", "run", "--target=spark", succeeds=False)
    assert "use `datadiet run --target spark`" in output
    with pytest.raises(DietError, match=r"webrequest_path is a URL \(s3a:\)"):
        spark.run(webrequest_path="s3a://bucket/logs")
    spark.write(crowd())
    output = spark.call("datadiet", "run", "--target=spark", spark.logs, succeeds=False)
    assert output.count("needs Java 17") == 1
    spark.call("datadiet", "run", spark.logs)
    output = spark.call("datadiet", "test", "--target=spark", succeeds=False)
    assert output.count("needs Java 17") == 1
    assert "FAILED" not in output
    spark.home = "hdfs://127.0.0.1/datadiet"
    assert "is a URL" in spark.call("datadiet", "run", "--target=spark", succeeds=False)
