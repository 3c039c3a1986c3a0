"""`datadiet demo`: the whole product on made-up inputs, in a folder of its own."""

import argparse
import os
from pathlib import Path

import yaml

from datadiet.commands import query, report, run, test
from datadiet.dbt_plugin.project import Dbt
from datadiet.demo.inputs import write_all
from datadiet.report.scope import Scope
from datadiet.store import files
from python_udfs.errors import DietError

MARKER = "# Written by `datadiet demo`, which replaces this folder.\n"
SAMPLES = {
    "Top pages": """
        select page_title, sum(view_count) as views from pageviews_by_page_daily
        where agent_type = 'user' group by 1 order by 2 desc limit 5""",
    "Top countries": """
        select country, sum(view_count) as views from pageviews_by_country_daily
        where agent_type = 'user' group by 1 order by 2 desc limit 5""",
    "Unique devices": """
        select period_start::date as day, sum(uniques_estimate) as devices
        from unique_devices_daily group by 1 order by 1 desc limit 3""",
    "Events by the editor's edit count": """
        select edit_count_bucket, sum(event_count) as events
        from edit_count_buckets_daily group by 1 order by 2 desc""",
    "Flagged device ids": """
        select reason, sum(device_count) as device_days
        from device_quality_daily group by 1 order by 2 desc""",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--folder", type=Path, default=Path("demo"), help="default: ./demo")


def clear(folder: Path) -> None:
    saved = folder / "datadiet.yml"
    if files.names(folder) and not (saved.exists() and saved.read_text().startswith(MARKER)):
        raise DietError(f"{folder} holds files that are not the demo's. Choose another --folder.")
    files.remove(folder)
    folder.mkdir(parents=True)
    saved.write_text(MARKER)


def execute(args: argparse.Namespace) -> None:
    folder = args.folder.resolve()
    clear(folder)
    print(f"Writing sample inputs to {folder / 'inputs'}", flush=True)
    settings = write_all(folder / "inputs")
    (folder / "datadiet.yml").write_text(MARKER + yaml.safe_dump(settings, width=200))
    # Made-up rows must never reach the user's own home, nor their settings the demo.
    os.environ["DATADIET_HOME"] = str(folder / "warehouse")
    dbt = Dbt(settings, args.target)
    run.run(dbt)
    print()
    verdicts = test.check(dbt)
    test.conclude(verdicts)
    with query.open_marts() as marts:
        for title, sql in SAMPLES.items():
            print(f"\n{title}")
            marts.sql(sql).show()
    report.write(folder / "report.html", Scope(settings, args.target), verdicts)
    print(f"Run further commands in {folder}, which has the demo's settings and warehouse.")
