"""Spark's own servers on 127.0.0.1, and the comparison of two homes."""

import os
import socket
import subprocess
import time
from collections import defaultdict
from contextlib import contextmanager

import pyarrow.parquet as pq
import pyspark
from support import BIN

from datadiet.store.tables import SCHEMA_FILE, Table

# On inputs this small, Java's optimizing compiler costs more than it saves.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=512m"
QUICK = (
    f"spark.driver.extraJavaOptions='{QUICK_JAVA}' "
    f"spark.executor.extraJavaOptions='{QUICK_JAVA}' "
    "spark.driver.memory=2g spark.executor.memory=1g spark.sql.shuffle.partitions=4"
)
# Each file of events is sorted by itself, and pageviews_sanitized by the engine's own hash.
UNORDERED = ("pageviews_sanitized", "events_sanitized")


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


def lasting_tables(site):
    """Each table's types and each period's rows, however the engine cut them into files."""
    tables = {}
    for zone in ("public", "retained"):
        for schema_file in (site.home / zone).rglob(SCHEMA_FILE):
            table, name = Table(schema_file.parent, False), schema_file.relative_to(site.home)
            types, rows = set(), defaultdict(list)
            for path in table.folder.glob("*.parquet"):
                types.add(tuple((field.name, field.type) for field in pq.read_schema(path)))
            for file in table.files:
                for part in sorted(file.parts):
                    for some in table.rows(file, [part]):
                        rows[part.period] += zip(*some.to_pydict().values(), strict=True)
            if name.parts[1] in UNORDERED:
                rows = {period: sorted(some, key=repr) for period, some in rows.items()}
            tables[str(name.parent)] = types, rows
    return tables


def assert_same_marts(duck, spark, but=()):
    expected, found = lasting_tables(duck), lasting_tables(spark)
    assert found.keys() == expected.keys()
    assert [name for name in expected if name not in but and found[name] != expected[name]] == []
    assert any(rows for _, rows in found.values())
