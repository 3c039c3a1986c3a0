"""`datadiet dummy` against pandas with openpyxl, xlsx in and xlsx out."""

import sys
from pathlib import Path

from benchmarks.harness import BIN, Result, fresh, timed, timed_run

ROWS = 200_000


def measure(work: Path) -> list[Result]:
    source = work / f"sales-{ROWS}.xlsx"
    if not source.exists():
        # In a process of its own, since a child's peak memory starts from its parent's.
        code = f"from datadiet.demo.workbook import write; write({str(source)!r}, {ROWS})"
        timed(sys.executable, "-c", code)
    keep = ["--keep", "Start Date", "End Date"]
    ours = timed(BIN / "datadiet", "dummy", source, work / "dummy.xlsx", *keep)
    peer = timed(sys.executable, "-m", "benchmarks.dummy", source, work / "pandas.xlsx")
    settings = {"dummy_workbook": str(source), "dummy_keep": keep[1:]}
    return [
        Result(f"Dummy data, {ROWS:,} rows of 10 columns", ours, "pandas and openpyxl", peer),
        Result("The same as a model, `dbt`", timed_run("dbt", settings, fresh(work / "home"))),
    ]


def with_pandas(source: str, destination: str) -> None:
    """The same job, with whole columns drawn at once."""
    import pandas

    sheets = pandas.read_excel(
        source, sheet_name=None, engine="openpyxl", keep_default_na=False, na_values=[""]
    )
    data, independent, *groups = sheets.values()
    pools = [independent[[name]].dropna().drop_duplicates() for name in independent]
    for pool in pools + groups:
        data[list(pool)] = pool.sample(len(data), replace=True, ignore_index=True)
    data.to_excel(destination, index=False, engine="openpyxl")


if __name__ == "__main__":
    with_pandas(*sys.argv[1:])
