"""Raw logs in every format, beside GoAccess where it is installed."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import BIN, Cost, Result, fresh, timed
from benchmarks.log_data import write_city_database, write_log

LARGE, SMALL = 10_000_000, 1_000_000
DAY, HOUR = 86400, 3600


def measure(work: Path) -> Iterator[Result]:
    home, cities = work / "home", write_city_database(work / "cities.mmdb")

    def run(log: Path, name: str, site: str = "generic") -> Cost:
        settings = {"webrequest_format": name, "site": site, "geoip_database": str(cities)}
        return timed(BIN / "datadiet", "run", log, "--vars", json.dumps(settings), home=fresh(home))

    def rate(lines: int, cost: Cost) -> str:
        return f"{round(lines / cost.seconds, -3):,.0f} lines a second"

    log, peer = write_log(work / "combined-large.log", "combined", LARGE, 30, DAY), None
    if shutil.which("goaccess"):
        options = ["--log-format=COMBINED", "--no-progress", f"--geoip-database={cities}"]
        peer = timed("goaccess", log, *options, "--output", work / "goaccess.json")
    cost = run(log, "combined")
    yield Result("10M combined lines, 30% pageviews", cost, "GoAccess", peer, rate(LARGE, cost))

    log = write_log(work / "wikimedia-large.log", "wikimedia_json", LARGE, 10, HOUR)
    cost = run(log, "wikimedia_json", "wikimedia")
    yield Result("10M Wikimedia JSON requests, 10% pageviews", cost, note=rate(LARGE, cost))

    for name in ("combined", "combined.gz", "common", "vhost_combined", "caddy"):
        log_format = name.removesuffix(".gz")
        log = write_log(work / f"small.{name}", log_format, SMALL, 30, DAY)
        yield Result(f"1M lines, {name}", run(log, log_format))

    if outside := os.environ.get("DATADIET_OUTSIDE_DATA"):
        for program, arguments in (
            ("datadiet", "datadiet run $LOG && datadiet test"),
            (
                "dbt",
                'dbt run --vars "webrequest_path: $LOG" && dbt test --vars "webrequest_path: $LOG"',
            ),
        ):
            command = ("sh", "-c", arguments)
            environment = {"PATH": f"{BIN}:{os.environ['PATH']}", "LOG": f"{outside}/access.log"}
            timed(*command, home=fresh(home), **environment)
            cost = timed(*command, home=fresh(home), **environment)
            yield Result(f"A real log of 10,000 lines, run and gate through `{program}`", cost)
