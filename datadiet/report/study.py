"""Run the queries in `analyses/` on the private rows. dbt compiles them, and never sees a row."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from datadiet.dbt_plugin.project import Dbt
from datadiet.report.engines import locked_home, open_engine
from datadiet.report.scope import Scope
from datadiet.store import periods
from datadiet.store.engine import SCHEMA
from datadiet.store.home import Home
from datadiet.store.narrowing import RELATION, read_parts, unquoted
from datadiet.store.tables import Table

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
    selection = ["--select=package:datadiet,resource_type:analysis", "--no-populate-cache"]
    results = dbt.invoke("compile", *selection)
    return {result.node.name: unquoted(result.node.compiled_code) for result in results}


def held_periods(requests: Table) -> list[str]:
    return sorted(filter(periods.is_dated, requests.latest()))


def newest(requests: Table, held: list[str]) -> list[str]:
    """The latest periods that together have at most `MOST_REQUESTS`, and always one."""
    chosen: list[str] = []
    total, counts = 0, requests.row_counts()
    for period in sorted(held, reverse=True):
        total += sum(counts[part] for part in requests.parts if part.period == period)
        if chosen and total > MOST_REQUESTS:
            break
        chosen.insert(0, period)
    return chosen


def query(
    target: str, sources: dict[str, Table], chosen: set[str], analyses: dict[str, str]
) -> dict[str, Rows]:
    with open_engine(target) as (engine, keep):
        tables = {
            f"{SCHEMA}.{name}": read_parts(
                engine.read_files,
                table,
                {p for p in table.parts if p.period in chosen},
                Home().spill,
            )
            or engine.no_rows(table.schema)
            for name, table in sources.items()
        }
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
        held = held_periods(requests)

        # A period that is still filling has small buckets, which would overstate the cost.
        length = home.state["release_period"]
        closed_by = datetime.now(UTC) - timedelta(hours=scope.settings["release_delay_hours"])
        first, last = scope.days
        asked = [period for period in held if first <= periods.start(period).date() <= last]
        closed = [period for period in asked if periods.end(period, length) <= closed_by]
        chosen = closed or asked
        if not scope.has_days:
            chosen = newest(requests, chosen)
        if not chosen:
            return None

        results = query(scope.target, tables, set(chosen), analyses)
    if not results["totals"][0]["bucket_count"]:
        return None
    start, end = periods.start(chosen[0]), periods.end(chosen[-1], length)
    return Study(start, end, length, len(chosen), len(held), not closed, results)
