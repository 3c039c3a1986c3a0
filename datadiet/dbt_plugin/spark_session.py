"""Start or reach Spark, set up so that it gives DuckDB's results and spills into the home."""

import os
import shlex
import shutil
import socket
import sys
import warnings
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession

from datadiet.store.home import Home
from python_udfs.errors import DietError

CONNECT_SECONDS = 30
GIGABYTE = 1 << 30
LOG_CONFIG = Path(__file__).with_name("spark_log.properties")
# Java's regular expressions recurse once for each repeat of a group, and requests can be long.
JAVA_OPTIONS = "-Xss32m -XX:+UseParallelGC -XX:ReservedCodeCacheSize=512m"

# Results depend on these, so no user's setting replaces them.
SEMANTICS = {
    "spark.sql.ansi.enabled": "false",  # ANSI errors quote the offending value.
    "spark.sql.caseSensitive": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.legacy.parquet.nanosAsLong": "true",
    "spark.sql.legacy.timeParserPolicy": "corrected",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timestampType": "timestamp_ntz",
    "spark.sql.variable.substitute": "false",  # Or `${name}` in a setting would not stay text.
}
QUERY_TUNING = {
    "spark.sql.autoBroadcastJoinThreshold": "4m",  # Of Parquet, which can unpack to 50 times that.
    "spark.sql.adaptive.autoBroadcastJoinThreshold": "32m",
    "spark.sql.adaptive.localShuffleReader.enabled": "false",  # It can give one task all rows.
    "spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold": "16m",  # It cannot spill.
    "spark.sql.constraintPropagation.enabled": "false",  # It keeps equal shuffles apart.
    "spark.sql.maxPlanStringLength": "10000",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxConcurrentOutputFileWriters": "8",
    "spark.sql.sources.parallelPartitionDiscovery.threshold": "10000",
}


def address() -> str:
    return os.environ.get("DATADIET_SPARK") or os.environ.get("SPARK_REMOTE") or "local[*]"


def users_tuning() -> dict[str, str]:
    try:
        pairs = shlex.split(os.environ.get("DATADIET_SPARK_CONF", ""))
        return dict(pair.split("=", 1) for pair in pairs)
    except ValueError:
        raise DietError(
            "DATADIET_SPARK_CONF must be `name=value` pairs, split by spaces."
        ) from None


def one_machine_tuning() -> dict[str, str]:
    cores = os.cpu_count() or 1
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // GIGABYTE
    return {
        "spark.authenticate": "true",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": f"{max(1, min(memory // 2, 4 * cores))}g",
        "spark.sql.shuffle.partitions": str(8 * cores),
    }


def umask() -> int:
    """It can be read only by setting it, so for that instant it is the strictest."""
    mask = os.umask(0o077)
    os.umask(mask)
    return mask


def has_java() -> bool:
    java_home = os.environ.get("JAVA_HOME")
    return bool(shutil.which(f"{java_home}/bin/java" if java_home else "java"))


def start_driver(master: str) -> SparkSession:
    """Shuffle files and event logs go with the home's other work in progress, and expire alike."""
    if not has_java():
        raise DietError(
            "Spark did not start: it needs Java 17 or later. Install that, or set JAVA_HOME."
        )
    spill = Home().spill
    (spill / "events").mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    for overriding in ("SPARK_LOCAL_DIRS", "SPARK_REMOTE"):
        os.environ.pop(overriding, None)
    if "," in str(spill):
        raise DietError(f"Spark cannot spill into a path with a comma: {spill}")
    defaults = {
        "spark.app.name": "datadiet",
        "spark.cleaner.periodicGC.interval": "3min",  # Shuffle files go only after a collection.
        "spark.driver.defaultJavaOptions": (
            f"{JAVA_OPTIONS} -Dlog4j2.configurationFile={LOG_CONFIG.as_uri()}"
        ),
        "spark.driver.memory": "4g",
        "spark.executor.defaultJavaOptions": JAVA_OPTIONS,
        "spark.executor.memory": "4g",
        "spark.hadoop.fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
        "spark.hadoop.fs.permissions.umask-mode": f"{umask():03o}",
        "spark.sql.codegen.cache.maxEntries": "2000",  # The rounds of voting share their code.
        "spark.sql.ui.retainedExecutions": "10",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    fixed = {
        "spark.master": master,
        "spark.eventLog.dir": (spill / "events").as_uri(),
        "spark.local.dir": str(spill),
        "spark.speculation": "false",  # Two tries at one piece would write one file.
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.warehouse.dir": str(spill / "warehouse"),
    }
    if master.startswith("local"):
        defaults |= one_machine_tuning()
    settings = QUERY_TUNING | defaults | users_tuning() | SEMANTICS | fixed
    return SparkSession.builder.config(map=dict(settings)).getOrCreate()


def connect(url: str) -> SparkSession:
    """A session of our own on the server, so that no other client sees its views."""
    from pyspark.sql.connect.client import DefaultChannelBuilder

    server = DefaultChannelBuilder(url)
    host, _, port = server.endpoint.rpartition(":")
    # Spark's client would try a server that is not there for ten minutes.
    socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    session = SparkSession.builder.remote(url).create()
    for name, value in (QUERY_TUNING | users_tuning() | SEMANTICS).items():
        session.conf.set(name, value)
    return session


def silence_pyspark() -> None:
    """It would print each error with Java's stack trace, and warn of pandas for each function."""
    for kind in ("SQL", "DataFrame"):
        PySparkLogger.getLogger(f"{kind}QueryContextLogger").disabled = True
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")


def start() -> SparkSession:
    silence_pyspark()
    where = address()
    try:
        return connect(where) if where.startswith("sc://") else start_driver(where)
    except (PySparkException, Py4JError, OSError) as error:
        cause = " ".join(str(error).splitlines()[:2])
        # What follows `;` in a Spark Connect URL may be a token.
        raise DietError(f"Spark did not start at {where.partition(';')[0]}: {cause}") from None
