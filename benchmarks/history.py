"""Two years of a small site: each command that works on all of a home."""

import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.harness import BIN, RELEASED, Result, fresh, timed
from benchmarks.scheduling import write_hour

DAYS = 730


def measure(work: Path) -> Iterator[Result]:
    last = datetime.now(UTC).replace(hour=12, minute=0, second=0) - timedelta(days=2)
    logs, home, datadiet = fresh(work / "daily"), fresh(work / "home"), BIN / "datadiet"
    logs.mkdir()
    for days in range(1, DAYS + 1):
        write_hour(logs, last - timedelta(days=days))
    cost = timed(datadiet, "run", logs, home=home)
    sizes = [path.stat().st_size for path in home.rglob("*") if path.is_file()]
    share = sum(sizes) / sum(log.stat().st_size for log in logs.iterdir())
    yield Result("Loading two years", cost, note=f"{len(sizes)} files, {share:.0%} of the logs")
    write_hour(logs, last)
    yield Result("One more day, with 30 days of evidence", timed(datadiet, "run", logs, home=home))
    yield Result("The gate", timed(datadiet, "test", home=home))
    yield Result("The report", timed(datadiet, "report", "--out", work / "report.html", home=home))
    yield Result("Publish", timed(datadiet, "publish", fresh(work / "site"), home=home))

    forget = (datadiet, "forget", "--page=/7")
    dry_run = subprocess.check_output(forget, env={"DATADIET_HOME": str(home)}, text=True)
    checksum = dry_run.partition("--execute")[2].split()[0].strip(".`")
    yield Result("Forget a page", timed(*forget, "--execute", checksum, home=home))

    if RELEASED:
        timed(RELEASED, "run", logs, home=fresh(home))
        yield Result("The migration from 0.1.0", timed(datadiet, "run", home=home))
