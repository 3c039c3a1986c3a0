"""What history costs: an hourly run and an analyst's query, after one day and after 90."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.harness import BIN, RELEASED, Result, fresh, timed
from datadiet.demo.traffic import BROWSERS

VIEWS_AN_HOUR = 500
QUERY = "select page_title, sum(view_count) from pageviews_by_page_daily group by 1 order by 2"


def write_hour(logs: Path, hour: datetime) -> None:
    with (logs / f"{hour:%Y-%m-%d-%H}.log").open("w") as log:
        for n in range(VIEWS_AN_HOUR):
            at, agent = (
                hour + timedelta(seconds=7 * n),
                BROWSERS[n % 97 % 9].format(140 - n % 97 % 4, 1),
            )
            log.write(
                f"11.{hour.hour}.{n % 97}.1 - - [{at:%d/%b/%Y:%H:%M:%S} +0000] "
                f'"GET /{n % 31} HTTP/1.1" 200 5 "-" "Mozilla/5.0 {agent}"\n'
            )


def measure(work: Path) -> Iterator[Result]:
    last = datetime.now(UTC).replace(minute=0, second=0, microsecond=0) - timedelta(hours=3)
    for days in (1, 90):
        logs, home = fresh(work / "hourly"), fresh(work / "home")
        logs.mkdir()
        for hours in range(1, 24 * days + 1):
            write_hour(logs, last - timedelta(hours=hours))
        settings = json.dumps(
            {"webrequest_path": str(logs), "release_period": "hour", "retention_days": 92}
        )
        run, history = (
            (BIN / "datadiet", "run", "--vars", settings),
            f"{24 * days:,} hours of history",
        )
        old = timed(RELEASED, *run[1:], home=fresh(work / "old-home")) if RELEASED else None
        yield Result(f"Loading {history}", timed(*run, home=home), "0.1.0", old)
        yield Result(f"Nothing new, {history}", timed(*run, home=home))
        write_hour(logs, last)
        yield Result(f"One more hour, {history}", timed(*run, home=home))
        timed(BIN / "dbt", "parse", "--vars", settings)
        yield Result(
            f"Nothing new through `dbt run`, {history}", timed(BIN / "dbt", *run[1:], home=home)
        )
        yield Result(f"The gate, {history}", timed(BIN / "datadiet", "test", home=home))
        yield Result(f"Top pages, {history}", timed(BIN / "datadiet", "query", QUERY, home=home))
