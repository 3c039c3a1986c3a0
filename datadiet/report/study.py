"""Run the queries in `analyses/` on the private rows. dbt compiles them, and never sees a row."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from datadiet.dbt_plugin.project import Dbt
from datadiet.report.engines import locked_home, open_engine
from datadiet.report.scope import Scope
from datadiet.store import files, periods
from datadiet.store.build import RELATION
from datadiet.store.engine import SCHEMA
from datadiet.store.tables import Part, Table

Rows = list[dict[str, Any]]

# Buckets never span periods, so more periods only repeat the picture and take longer.
MOST_REQUESTS = 25_000_000
REQUESTS, BUCKETS, SAMPLES = "stg_webrequests", "study_buckets", "study_pages_together"


@dataclass(frozen=True)
class Study:
    """`results` has the rows of each analysis, by its name without `study_`."""

    start: datetime
    end: datetime
    period: str
    period_count: int
    held_period_count: int
    has_open_period: bool
    results: dict[str, Rows]

    def __getitem__(self, name: str) -> Rows:
        return self.results[name]


def compile_analyses(scope: Scope, samples: int) -> dict[str, str]:
    options = {
        "study_buckets_table": BUCKETS,
        "study_full_geography": scope.full_geography,
        "study_samples": samples,
    }
    dbt = Dbt({**scope.given, **options}, scope.target)
    selection = ["--select=path:analyses", "--no-populate-cache"]
    return {r.node.name: r.node.compiled_code for r in dbt.invoke("compile", *selection)}


def held_parts(tables: list[Table]) -> dict[str, list[Part]]:
    """Each period's loads, less those whose agents and IPs have yet to be looked up."""
    held = defaultdict(list)
    for part in sorted(set.intersection(*(table.parts for table in tables))):
        if periods.is_dated(part.period):
            held[part.period].append(part)
    return held


def files_of(table: Table, parts: list[Part]) -> list[Path]:
    return [file for part in parts for file in files.parquet_files(table.path(part))]


def newest(requests: Table, held: dict[str, list[Part]]) -> list[str]:
    """The latest periods that together have at most `MOST_REQUESTS`, and always one."""
    chosen: list[str] = []
    total = 0
    for period in sorted(held, reverse=True):
        total += sum(pq.read_metadata(f).num_rows for f in files_of(requests, held[period]))
        if chosen and total > MOST_REQUESTS:
            break
        chosen.insert(0, period)
    return chosen


def query(target: str, sources: dict[str, list[Path]], analyses: dict[str, str]) -> dict[str, Rows]:
    with open_engine(target) as (engine, keep):
        tables = {f"{SCHEMA}.{name}": engine.read_files(paths) for name, paths in sources.items()}
        narrowed = {
            name: RELATION.sub(lambda found: tables.get(f"{found[1]}.{found[2]}", found[0]), sql)
            for name, sql in analyses.items()
        }
        engine.sql(f"{keep} {BUCKETS} as {narrowed.pop(BUCKETS)}")
        return {
            name.removeprefix("study_"): engine.to_arrow(engine.sql(sql)).to_pylist()
            for name, sql in narrowed.items()
        }


def conduct(scope: Scope, samples: int = 0) -> Study | None:
    """None if no pageview of the scope is held."""
    with locked_home() as home:
        requests = home.table("private", REQUESTS)
        if not requests.parts:
            return None
        analyses = compile_analyses(scope, samples)
        if not samples:
            del analyses[SAMPLES]
        names = {name for schema, name in RELATION.findall(analyses[BUCKETS]) if schema == SCHEMA}
        tables = {name: home.table("private", name) for name in names}
        held = held_parts(list(tables.values()))

        # A period that is still filling has small buckets, which would overstate the cost.
        length = home.state["release_period"]
        closed_by = datetime.now(UTC) - timedelta(hours=scope.settings["release_delay_hours"])
        first, last = scope.days
        asked = [period for period in held if first <= periods.start(period).date() <= last]
        closed = [period for period in asked if periods.end(period, length) <= closed_by]
        chosen = closed or asked
        if not scope.has_days:
            chosen = newest(requests, {period: held[period] for period in chosen})
        if not chosen:
            return None

        parts = [part for period in chosen for part in held[period]]
        sources = {name: files_of(table, parts) for name, table in tables.items()}
        results = query(scope.target, sources, analyses)
    if not results["totals"][0]["bucket_count"]:
        return None
    start, end = periods.start(chosen[0]), periods.end(chosen[-1], length)
    return Study(start, end, length, len(chosen), len(held), not closed, results)
