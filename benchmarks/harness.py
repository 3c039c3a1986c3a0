"""Time a whole process, and say how it compares."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BIN = Path(sys.executable).parent
PROJECT = Path(__file__).parent.parent
PROGRAMS = ("datadiet", "dbt")
# The `datadiet` command of version 0.1.0, for the rows that compare with it.
RELEASED = os.environ.get("DATADIET_RELEASED")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_gb: float

    def __add__(self, other: Cost) -> Cost:
        return Cost(self.seconds + other.seconds, max(self.peak_gb, other.peak_gb))

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_gb:.1f} GB"


@dataclass(frozen=True)
class Result:
    work: str
    cost: Cost
    peer: str = ""
    peer_cost: Cost | None = None
    note: str = ""

    def __str__(self) -> str:
        peer = ratio = ""
        if self.peer_cost:
            peer = f"{self.peer}: {self.peer_cost}"
            ratio = f"{self.peer_cost.seconds / self.cost.seconds:.2f}x"
        return f"| {self.work} | {self.cost} | {peer} | {ratio} | {self.note} |"


def timed(*command: str | Path, home: Path | None = None, **environment: str) -> Cost:
    """Wall time and peak memory of a command, which must succeed."""
    if home:
        environment["DATADIET_HOME"] = str(home)
    start = time.perf_counter()
    process = subprocess.Popen(
        command,
        cwd=PROJECT if Path(command[0]).name == "dbt" else None,
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 2**20)


def timed_run(program: str, settings: Mapping[str, Any], home: Path, verb: str = "run") -> Cost:
    """`datadiet` or `dbt`. dbt parses anew when its vars change, and a scheduler's do not."""
    variables = ("--vars", json.dumps(settings))
    if program == "dbt" and verb == "run":
        timed(BIN / "dbt", "parse", *variables)
    return timed(BIN / program, verb, *variables, home=home)


def fresh(home: Path) -> Path:
    shutil.rmtree(home, ignore_errors=True)
    return home
