"""The report's figures. They come from `public/` and `retained/` alone, so they outlive expiry."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import duckdb

from datadiet.report.engines import local_database
from datadiet.report.scope import Scope
from datadiet.report.study import Rows
from datadiet.store.catalog import read_table
from datadiet.store.home import Home
from datadiet.store.tables import Table

TOP = 10
# The longest span that is still drawn in steps of each length.
STEPS = {"hour": timedelta(days=3), "day": timedelta(days=190), "month": timedelta.max}


@dataclass(frozen=True)
class Series:
    """`rows` have a `start`, an `end`, a `name` and a `value`. `span` is not rounded to steps."""

    step: str
    rows: Rows
    span: tuple[datetime, datetime]

    @property
    def start(self) -> datetime:
        return self.rows[0]["start"]

    @property
    def end(self) -> datetime:
        return self.rows[-1]["end"]


class Marts:
    """Each mart that has rows in the scope is a view, with its time as `moment`."""

    def __init__(self, db: duckdb.DuckDBPyConnection, tables: list[Table], scope: Scope) -> None:
        self.db, self.folders = db, {table.folder.name: table.folder for table in tables}
        first, last = scope.days
        self.wanted = f"moment::date between '{first}' and '{last}'" if scope.has_days else "true"

    def has(self, mart: str, time: str = "period_start") -> bool:
        if mart not in self.folders:
            return False
        self.db.execute(f"""
            create or replace view {mart} as
            select *, {time}::timestamp as moment from {read_table(self.folders[mart])}
            where {self.wanted}""")
        return bool(self.rows(f"select 1 from {mart} limit 1"))

    def rows(self, sql: str) -> Rows:
        return self.db.sql(sql).to_arrow_table().to_pylist()

    def shares(self, rows: str, name: str, count: str) -> Rows:
        """The largest names, each with its share of all. `Redacted` is always among them."""
        return self.rows(f"""
            select {name} as name, sum({count})::bigint as count,
                sum({count}) / sum(sum({count})) over () as share
            from {rows} group by 1
            qualify row_number() over (order by name = 'Redacted', sum({count}) desc, name) <= {TOP}
                or name = 'Redacted'
            order by name = 'Redacted', count desc, name""")

    def series(self, rows: str, name: str, value: str) -> Series | None:
        ((first, last, is_hourly),) = self.db.sql(
            f"select min(moment), max(moment), max(hour(moment)) > 0 from {rows}"
        ).fetchall()
        if first is None:
            return None
        length = last - first
        step = next(s for s, most in STEPS.items() if length < most and (is_hourly or s != "hour"))
        found = self.rows(f"""
            select date_trunc('{step}', moment)::timestamp as start,
                min(date_trunc('{step}', moment) + interval 1 {step}) as "end",
                {name} as name, ({value})::double as value
            from {rows} where moment is not null group by 1, 3 order by 1, 3""")
        return Series(step, found, (first, last + timedelta(hours=1 if is_hourly else 24)))


def requests(marts: Marts) -> dict[str, Any] | None:
    if not marts.has("request_accounting"):
        return None
    outcomes = marts.shares("request_accounting", "outcome", "request_count")
    return {
        "total": sum(row["count"] for row in outcomes),
        "outcomes": {row["name"]: row for row in outcomes},
        "series": marts.series("request_accounting", "outcome", "sum(request_count)"),
    }


def hidden(marts: Marts) -> dict[str, Any] | None:
    if not marts.has("information_loss"):
        return None
    share = "sum(hidden_view_count) / sum(view_count)"
    fields = marts.rows(f"""
        select field, {share} as share, sum(bits) as bits, sum(bits_lost) as bits_lost
        from information_loss group by 1""")
    bits, lost = (sum(row[name] or 0 for row in fields) for name in ("bits", "bits_lost"))
    return {
        # A field without bits told nothing, as geography does without a geo database.
        "fields": {row["field"]: row["share"] for row in fields if row["bits"] != 0},
        "kept": 1 - lost / bits if bits else 1,
        "series": marts.series("information_loss", "field", share),
    }


def traffic(marts: Marts) -> dict[str, Any] | None:
    pages, countries, browsers = (f"pageviews_by_{x}_daily" for x in ("page", "country", "browser"))
    if not all(marts.has(mart, "day") for mart in (pages, countries, browsers)):
        return None

    def top(mart: str, name: str) -> Rows:
        return marts.shares(f"(from {mart} where agent_type = 'user')", name, "view_count")

    has_projects = len(marts.rows(f"select distinct project from {countries} limit 2")) > 1
    title = "if(page_title = 'Redacted', page_title, project || ' · ' || page_title)"
    places = top(countries, "country")
    return {
        "series": marts.series(countries, "agent_type", "sum(view_count)"),
        "pages": top(pages, title if has_projects else "page_title"),
        "countries": places if {row["name"] for row in places} - {"Unknown", "Redacted"} else [],
        "browsers": top(browsers, "browser_family"),
    }


def devices(marts: Marts) -> dict[str, Any] | None:
    has_days, has_months = marts.has("unique_devices_daily"), marts.has("unique_devices_monthly")
    if not has_days and not has_months:
        return None
    parts = "(unpivot unique_devices_daily on uniques_underestimate, uniques_offset)"
    daily_average = "sum(value) / count(distinct moment)"
    months = """
        select strftime(moment, '%B %Y') as name, sum(uniques_estimate)::bigint as count
        from unique_devices_monthly group by moment order by moment desc limit 12"""
    return {
        "series": marts.series(parts, "name", daily_average) if has_days else None,
        "months": marts.rows(months) if has_months else [],
    }


def edits(marts: Marts) -> Rows | None:
    if not marts.has("edit_count_buckets_daily", "day"):
        return None
    buckets = marts.shares("edit_count_buckets_daily", "edit_count_bucket", "event_count")
    return sorted(buckets, key=lambda row: [int(n) for n in re.findall(r"\d+", row["name"])])


def quality(marts: Marts) -> dict[str, Any] | None:
    if not marts.has("device_quality_daily", "day"):
        return None
    share = "sum(device_count) / sum(seen_device_count)"
    reasons = marts.rows(f"""
        select reason, sum(device_count)::bigint as count, {share} as share,
            sum(rejected_device_count) / sum(seen_device_count) as rejected,
            sum(seen_device_count)::bigint as seen, sum(pending_device_count)::bigint as pending
        from device_quality_daily group by 1""")
    apps = "(from app_quality_daily qualify day = max(day) over ())"
    has_apps = marts.has("app_quality_daily", "day")
    verdicts = marts.shares(apps, "verdict", "1") if has_apps else []
    return {
        "reasons": {row["reason"]: row for row in reasons},
        "seen": reasons[0]["seen"],
        "rejected": reasons[0]["rejected"],
        "pending": sum(row["pending"] for row in reasons),
        "series": marts.series("device_quality_daily", "reason", share),
        "apps": {row["name"]: row["count"] for row in verdicts},
    }


AREAS = (requests, hidden, traffic, devices, edits, quality)


def read(home: Home, scope: Scope, zones: tuple[str, ...]) -> dict[str, Any]:
    """Each area's figures by its name, or None where it has no rows."""
    with local_database() as db:
        marts = Marts(db, [table for zone in zones for table in home.tables(zone)], scope)
        return {area.__name__: area(marts) for area in AREAS}
