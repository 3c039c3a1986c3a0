"""The yardstick hours, beside Wikimedia's proposed sanitizer as plain SQL."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import BIN, Cost, Result, fresh, timed

YARDSTICK = Path(__file__).parent / "yardstick"
REFINED = {"site": "wikimedia", "webrequest_format": "wikimedia_parquet"}
LIKE_THE_PEER = json.dumps(REFINED | {"max_ip_share": 1})
SMALL, LARGE = 2_000_000, 21_000_000


def hour(work: Path, views: int, seed: int = 1) -> Path:
    """The hour of a seed. Each seed has its own time of day, so that several make a backlog."""
    path = work / (f"hour-{views}.parquet" if seed == 1 else f"hour-{views}-{seed}.parquet")
    if not path.exists():
        options = [f"--views={views}", f"--seed={seed}", f"--hour=2026-11-25 {19 - seed}:00:00"]
        timed(sys.executable, YARDSTICK / "make_hour.py", path, *options)
    return path


def score(source: Path, release: Path) -> str:
    command: list[str | Path] = [
        sys.executable,
        YARDSTICK / "reference.py",
        "score",
        source,
        release,
    ]
    figures = json.loads(subprocess.check_output(command))
    return f"{figures['bits_lost']}% of bits and {figures['without_country']}% of countries lost"


def measure(work: Path) -> Iterator[Result]:
    home = work / "home"
    release = home / "public/pageviews_sanitized/*/*.parquet"

    def run(*sources: Path, settings: str = LIKE_THE_PEER, **environment: str) -> Cost:
        return timed(
            BIN / "datadiet", "run", *sources, "--vars", settings, home=fresh(home), **environment
        )

    run()  # An installation parses the dbt project once, and then keeps it.
    for views in (SMALL, LARGE):
        source, peers = hour(work, views), work / "reference.parquet"
        peer = timed(sys.executable, YARDSTICK / "reference.py", "sanitize", source, peers)
        name = f"Hour of {views // 10**6}M views"
        cost, scores = run(source), f"{score(source, release)}; peer: {score(source, peers)}"
        yield Result(name, cost, "`reference.py`", peer, scores)
        yield Result(
            f"{name}, the gate", timed(BIN / "datadiet", "test", "--vars", LIKE_THE_PEER, home=home)
        )

    large = hour(work, LARGE)
    yield Result("Hour of 21M views, memory limit 2 GB", run(large, DATADIET_MEMORY_LIMIT="2GB"))
    with_path = json.dumps(json.loads(LIKE_THE_PEER) | {"webrequest_path": str(large)})
    dbt_run = (BIN / "dbt", "run", "--vars", with_path)
    timed(BIN / "dbt", "parse", "--vars", with_path)
    whole = timed(*dbt_run, home=fresh(home))
    without = timed(*dbt_run, "--exclude", "int_device_requests+", home=fresh(home))
    added = f"unique devices add {whole.seconds / without.seconds - 1:.0%}"
    yield Result("Hour of 21M views, through `dbt run`", whole, note=added)

    other = hour(work, SMALL, seed=2)
    cost = run(other, settings=json.dumps(REFINED))
    yield Result("Hour of 2M views, seed 2, default thresholds", cost, note=score(other, release))
    yield Result(
        "Backlog of ten hours of 2M views", run(*(hour(work, SMALL, n) for n in range(1, 11)))
    )
