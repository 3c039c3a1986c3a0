"""A yardstick hour on a local Spark and on DuckDB, with what Spark's event log says."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import BIN, Cost, Result, fresh, timed
from benchmarks.sanitizer import SMALL, hour

SETTINGS = "{site: wikimedia, webrequest_format: wikimedia_parquet}"
EVENT_LOG = "spark.eventLog.enabled=true spark.eventLog.compress=false"
MEMORY = "spark.executor.processTreeMetrics.enabled=true spark.executor.metrics.pollingInterval=2s"


def finished_tasks(home: Path) -> Iterator[dict[str, Any]]:
    for log in (home / "private/_spill/events").rglob("events_*"):
        with log.open() as lines:
            ends = (line for line in lines if line.startswith('{"Event":"SparkListenerTaskEnd"'))
            yield from (task for task in map(json.loads, ends) if "Task Metrics" in task)


def describe(tasks: list[dict[str, Any]], views: int) -> str:
    """Skew shows in the stages that read at least half a shuffled row for each view."""
    reads, shuffled = defaultdict(list), 0
    for task in tasks:
        metrics = task["Task Metrics"]
        reads[task["Stage ID"]].append(metrics["Shuffle Read Metrics"]["Total Records Read"])
        shuffled += metrics["Shuffle Write Metrics"]["Shuffle Bytes Written"]
    shares = (max(rows) / sum(rows) for rows in reads.values() if 2 * sum(rows) >= views)
    return (
        f"{len(reads)} stages, {shuffled / 1e9:.2f} GB shuffled; no task read over "
        f"{max(shares):.0%} of a large stage's rows"
    )


def peak_gb(tasks: list[dict[str, Any]]) -> float:
    """Java outlives the command by a moment, so the system does not count its memory there."""
    samples = (task["Task Executor Metrics"] for task in tasks)
    return (
        max(s["ProcessTreeJVMRSSMemory"] + s["ProcessTreePythonRSSMemory"] for s in samples) / 2**30
    )


def measure_hour(work: Path, views: int) -> Result:
    run = (BIN / "datadiet", "run", hour(work, views), "--vars", SETTINGS)
    duckdb = timed(*run, home=fresh(work / "spark-home"))
    home = fresh(work / "spark-home")
    client = timed(*run, "--target=spark", home=home, DATADIET_SPARK_CONF=f"{EVENT_LOG} {MEMORY}")
    tasks = list(finished_tasks(home))
    cost = Cost(client.seconds, client.peak_gb + peak_gb(tasks))
    name = f"{views:,} views on a local Spark"
    return Result(name, cost, "datadiet on DuckDB", duckdb, describe(tasks, views))


def measure(work: Path) -> list[Result]:
    return [measure_hour(work, SMALL)]
