"""Spark's own servers on 127.0.0.1, and the comparison of two homes."""

import os
import re
import socket
import subprocess
import time
from contextlib import contextmanager

import pyarrow.parquet as pq
import pyspark
from support import BIN

# On inputs this small, Java's optimizing compiler costs more than it saves.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=512m"
QUICK = (
    f"spark.driver.extraJavaOptions='{QUICK_JAVA}' "
    f"spark.executor.extraJavaOptions='{QUICK_JAVA}' "
    "spark.driver.memory=2g spark.executor.memory=1g spark.sql.shuffle.partitions=4"
)
# Rollups have no order, each file of events is sorted by itself, and pageviews_sanitized by the
# engine's own hash.
UNORDERED = ("pageviews_", "events_sanitized")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def server(folder, port, program, *arguments):
    """One of Spark's programs, from when it listens on `port`."""
    folder.mkdir()
    environment = {
        "PYSPARK_PYTHON": str(BIN / "python"),
        "SPARK_DAEMON_JAVA_OPTS": f"{QUICK_JAVA} -Dspark.master.rest.enabled=false",
        "SPARK_HOME": pyspark.__path__[0],
        "SPARK_LOCAL_DIRS": str(folder),
    }
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            [f"{pyspark.__path__[0]}/bin/{program}", *map(str, arguments)],
            cwd=folder,
            env=os.environ | environment,
            stdout=log,
            stderr=log,
        )
    try:
        while not is_listening(port):
            assert process.poll() is None, (folder / "log").read_text()
            time.sleep(0.2)
        yield
    finally:
        process.terminate()
        process.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def lasting_files(site):
    files = (f for zone in ("public", "retained") for f in (site.home / zone).rglob("*.parquet"))
    return sorted(file.relative_to(site.home) for file in files)


def layout(site):
    """Each table's and period's types and rows, however many files the engine cut them into."""
    parts = {}
    for file in sorted(lasting_files(site), key=lambda file: (file.parent, len(file.name), file)):
        table = pq.read_table(site.home / file)
        period = file.parent.with_name(re.sub(r"_\d{6}.*", "", file.parent.name))
        schemas, rows = parts.setdefault(period, (set(), []))
        schemas.add(tuple((field.name, field.type) for field in table.schema))
        rows += zip(*table.to_pydict().values(), strict=True)
    for part, (_, rows) in parts.items():
        if part.parts[1].startswith(UNORDERED):
            rows.sort(key=repr)
    return parts


def assert_same_marts(duck, spark):
    expected, found = layout(duck), layout(spark)
    assert found.keys() == expected.keys()
    assert [part for part in expected if found[part] != expected[part]] == []
    assert any(rows for _, rows in found.values())
