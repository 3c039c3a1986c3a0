"""`datadiet purge` on the folders of a routine day: many partitions, and large rotated logs."""

import gzip
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.harness import BIN, Result, fresh, timed

DAYS = 92
FILES_AN_HOUR = 10
LINES_A_DAY = 1_000_000


def measure(work: Path) -> list[Result]:
    partitions, logs = fresh(work / "purge-partitions"), fresh(work / "purge-logs")
    now = datetime.now(UTC)
    for hour in range(DAYS * 24):
        folder = partitions / f"{now - timedelta(hours=hour):year=%Y/month=%m/day=%d/hour=%H}"
        folder.mkdir(parents=True)
        for number in range(FILES_AN_HOUR):
            (folder / f"part-{number}").touch()
    logs.mkdir()
    for day in range(1, DAYS):
        # Only the start of a recent log is read, so those need not be large.
        write_log(logs / f"access.log.{day}.gz", day, LINES_A_DAY if day >= 90 else 1000)
    cases = {
        f"{DAYS * 24 * FILES_AN_HOUR:,} files in hourly folders": partitions,
        f"{DAYS - 1} gzipped logs, of which 2 are due, with {LINES_A_DAY:,} lines each": logs,
    }
    command = (BIN / "datadiet", "purge", "--older-than", "90", "--path")
    return [
        Result(f"Purge, dry run: {name}", timed(*command, path, home=work / "purge-home"))
        for name, path in cases.items()
    ]


def write_log(path: Path, days_ago: int, lines: int) -> None:
    start = datetime.now(UTC) - timedelta(days=days_ago + 1, hours=1)
    with gzip.open(path, "wt", compresslevel=1) as log:
        for number in range(lines):
            moment = start + timedelta(days=number / lines)
            log.write(
                f"203.0.113.{number % 251} - - [{moment:%d/%b/%Y:%H:%M:%S %z}] "
                f'"GET /page/{number % 9973} HTTP/1.1" 200 {number % 7919} "https://example.org/" '
                '"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"\n'
            )
