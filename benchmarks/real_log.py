"""A real log as it is and repeated, beside GoAccess and version 0.1.0 where those are at hand."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import BIN, RELEASED, Cost, Result, fresh, timed, timed_run
from benchmarks.log_data import repeat_log

SIZES = (2_000_000, 10_000_000)


def goaccess(log: Path, work: Path) -> Cost | None:
    options = ("--log-format=COMBINED", "--no-progress", f"--output={work}/goaccess.json")
    return timed("goaccess", log, *options) if shutil.which("goaccess") else None


def small_runs(program: str | Path, log: Path, home: Path) -> list[Cost]:
    """A first run, the gate, and a run with nothing new: the quickest of three tries of each."""
    verbs: list[list[str | Path]] = [["run", log], ["test"], ["run", log]]
    tries = []
    for _ in range(3):
        fresh(home)
        tries.append([timed(program, *verb, home=home) for verb in verbs])
    return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*tries, strict=True)]


def measure(work: Path) -> Iterator[Result]:
    if not os.environ.get("LOG"):
        raise SystemExit("Name a real log in the combined format: make bench LOG=access.log")
    log, home = Path(os.environ["LOG"]).resolve(), work / "home"
    run, gate, idle = small_runs(BIN / "datadiet", log, home)
    old = small_runs(RELEASED, log, home) if RELEASED else None
    yield Result("The real log", run, "GoAccess", goaccess(log, work))
    yield Result(
        "The real log, run and gate", run + gate, "0.1.0", old[0] + old[1] if old else None
    )
    yield Result("A run with nothing new", idle, "0.1.0", old[2] if old else None)

    settings = {"webrequest_path": str(log)}
    cost = timed_run("dbt", settings, fresh(home)) + timed_run("dbt", settings, home, "test")
    yield Result("The real log, `dbt run` and `dbt test`", cost)
    yield Result("Nothing new, through `dbt run`", timed_run("dbt", settings, home))

    for lines in SIZES:
        large = repeat_log(work / f"{log.stem}-{lines}.log", log, lines)
        cost = timed(BIN / "datadiet", "run", large, home=fresh(home))
        yield Result(
            f"Repeated to {lines // 10**6}M lines", cost, "GoAccess", goaccess(large, work)
        )
