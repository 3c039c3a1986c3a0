"""The study and the report on the large yardstick hour, against the study written as plain SQL."""

import sys
from pathlib import Path

import duckdb

from benchmarks import sanitizer
from benchmarks.harness import BIN, Result, fresh, timed
from benchmarks.yardstick import reference

VIEWS = sanitizer.SMALL
SETTINGS = ("--vars", "{site: wikimedia, webrequest_format: wikimedia_parquet}")


def plain_study(hour: str) -> None:
    with duckdb.connect() as db:
        reference.load(db, hour)
        db.sql(f"""
            create table buckets as
            select count(distinct client_ip) as ips, count(distinct page_title) as pages,
                sum(view_count) as views
            from views group by {reference.BUCKET}""")
        for size in ("ips", "pages"):
            db.sql(f"select {size}, count(*), sum(views) from buckets group by 1").show()


def measure(work: Path) -> list[Result]:
    hour, home = sanitizer.hour(work, VIEWS), fresh(work / "report-home")
    timed(BIN / "datadiet", "run", hour, *SETTINGS, home=home)
    study = timed(BIN / "datadiet", "study", *SETTINGS, home=home)
    peer = timed(sys.executable, "-m", "benchmarks.report", hour)
    report = timed(BIN / "datadiet", "report", "--out", work / "report.html", *SETTINGS, home=home)
    return [
        Result(
            f"Study of {VIEWS:,} views that the home holds",
            study,
            "plain SQL on DuckDB",
            peer,
            "The peer reads the input file, and makes no grid.",
        ),
        Result(f"Report on {VIEWS:,} views, with the gate and the study", report),
    ]


if __name__ == "__main__":
    plain_study(sys.argv[1])
