"""The yardstick hours, beside Wikimedia's proposed sanitizer as plain SQL."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import BIN, Cost, Result, fresh, timed, timed_run

YARDSTICK = Path(__file__).parent / "yardstick"
REFINED = {"site": "wikimedia", "webrequest_format": "wikimedia_parquet"}
LIKE_THE_PEER = json.dumps(REFINED | {"max_ip_share": 1})
SMALL, LARGE = 2_000_000, 21_000_000
UNTUNED_SEED = 17


def hour(work: Path, views: int, seed: int = 1) -> Path:
    """The hour of a seed. Each seed has its own time of day."""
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
    return (
        "{bits_lost}% of bits, {without_country}% of countries and {without_browser_family}% of "
        "browsers lost"
    ).format_map(figures)


def measure(work: Path) -> Iterator[Result]:
    home = work / "home"
    release = home / "retained/pageviews_sanitized/*.parquet"

    def run(*sources: Path, settings: str = LIKE_THE_PEER) -> Cost:
        return timed(BIN / "datadiet", "run", *sources, "--vars", settings, home=fresh(home))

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

    small = hour(work, SMALL)
    through_dbt = json.loads(LIKE_THE_PEER) | {"webrequest_path": str(small)}
    yield Result("Hour of 2M views, through `dbt run`", timed_run("dbt", through_dbt, fresh(home)))

    other = hour(work, SMALL, UNTUNED_SEED)
    for name, settings in (("no share rule", LIKE_THE_PEER), ("defaults", json.dumps(REFINED))):
        cost = run(other, settings=settings)
        yield Result(f"Hour of 2M views, another seed, {name}", cost, note=score(other, release))
