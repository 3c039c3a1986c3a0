"""Made-up logs in every format, with geography."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import BIN, Result, fresh, timed
from benchmarks.log_data import LINES, write_city_database, write_log

SIZE = 1_000_000
DAY, HOUR = 86400, 3600


def measure(work: Path) -> Iterator[Result]:
    home, cities = work / "home", write_city_database(work / "cities.mmdb")
    for name in (*LINES, "combined.gz"):
        is_wikimedia = name == "wikimedia_json"
        log_format, seconds = name.removesuffix(".gz"), HOUR if is_wikimedia else DAY
        log = write_log(work / f"small.{name}", log_format, SIZE, 30, seconds)
        settings = {"site": "wikimedia" if is_wikimedia else "generic", "geoip_database": cities}
        variables = json.dumps(settings, default=str)
        cost = timed(BIN / "datadiet", "run", log, "--vars", variables, home=fresh(home))
        yield Result(f"1M lines, {name}", cost)
