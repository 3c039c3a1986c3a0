"""The owner's figures for a span of days: the public ones, and those of the retained marts."""

from dataclasses import replace
from datetime import date
from typing import Any

from datadiet.report import audience, privacy
from datadiet.report.catalog import Marts, Row
from datadiet.report.days import ALWAYS, DAY, Days, days_of, gaps
from datadiet.report.figures import TOP, Ranking, ranking, series
from datadiet.store.sql import literal

# Whole weeks, so that a span and the one before it have the same weekdays.
LATEST_DAYS = (7, 28)
AI_CRAWLERS = "ai-crawler"


def released_days(marts: Marts) -> Days | None:
    """Unlike the published days, these include those whose every view was withheld."""
    rows = "request_accounting where outcome in ('published', 'withheld', 'wrong_ip')"
    return days_of(marts, rows, "period_start")


def spans(marts: Marts, asked: Days, today: date) -> list[Days]:
    """The days that were asked for. If none were: the latest whole days and all, to choose from."""
    released = released_days(marts)
    if not released or not (days := released.overlap(asked)):
        return []
    whole = days.overlap(Days(date.min, today - DAY))
    if asked != ALWAYS or not whole:
        return [days]
    return [*(whole.latest(count) for count in LATEST_DAYS if count < len(whole)), days]


def totals(marts: Marts, days: Days) -> Row:
    """Visitors are counted once a day has ended, so they may lag behind the views. Their figures
    are None if they lack an earlier day, as in a home that is older than `visitors_daily`."""
    visitors = marts.row(f"""
        select sum(visitor_count) as visitors, sum(visit_count) as visits,
            sum(single_page_visit_count) / nullif(sum(visit_count), 0) as single_page_share,
            max(day) as counted_through
        from visitors_daily where {days.hold()}""")
    uncounted = marts.rows(f"""
        select day from {audience.people(audience.BROWSERS, days)}
        where day < (select max(day) from visitors_daily)
        except select day from visitors_daily""")
    return (dict.fromkeys(visitors) if uncounted else visitors) | {
        "views": audience.views(marts, days)
    }


def totals_before(marts: Marts, days: Days) -> Row | None:
    """None if a comparison would mislead, as one of the two spans lacks logs for some days."""
    both, released = Days(days.before.first, days.last), released_days(marts)
    if not released or both.overlap(released) != both or gaps(marts, both, forgotten_too=True):
        return None
    return totals(marts, days.before)


def hours(marts: Marts, days: Days, time_zone: str) -> list[Row]:
    """The marts count by UTC hours, which in some zones begin at half past."""
    return marts.rows(f"""
        select hour(local) as hour, min(minute(local)) as minute, sum(request_count) as count
        from (
            select request_count, timezone({literal(time_zone)}, timezone('UTC', "hour")) as local
            from requests_hourly
            where agent_type = 'user' and request_kind = 'page'
                and status_class not in ('4xx', '5xx') and {days.hold('"hour"')}
        ) group by 1 order by 1""")


def server(marts: Marts, days: Days, is_daily: bool) -> dict[str, Any]:
    """The figures of all requests, whoever made them."""
    requests = f"""requests_hourly where {days.hold('"hour"')}"""
    crawlers = f"crawler_requests_daily where {days.hold()}"
    errors = f"errors_daily where {days.hold()}"
    missing = f"{errors} and status < 500"
    path = audience.full_name(marts, days, "path")
    links = "list(distinct linked_from order by linked_from) filter (linked_from like '/%')"

    def paths(rows: str, count: str = "request_count", **more: str) -> Ranking:
        return audience.known_ranking(marts, rows, "path", count, is_daily, path, TOP, **more)

    return {
        "downloads": paths(f"downloads_daily where {days.hold()}", "download_count"),
        "broken": paths(f"{missing} and linked_from != '-'", links=links),
        "missing": paths(f"{missing} and linked_from = '-'"),
        "failing": paths(f"{errors} and status >= 500"),
        "crawlers": ranking(marts, crawlers, "crawler", "request_count", category="min(category)"),
        "ai_crawlers": ranking(
            marts, f"{crawlers} and category = '{AI_CRAWLERS}'", "crawler", "request_count"
        ),
        "kinds": ranking(marts, requests, "request_kind", "request_count", bytes="sum(bytes_sent)"),
        "agents": ranking(marts, requests, "agent_type", "request_count", bytes="sum(bytes_sent)"),
        "statuses": audience.informative(ranking(marts, requests, "status_class", "request_count")),
    }


def read(marts: Marts, spans: list[Days], is_daily: bool, time_zone: str) -> list[dict[str, Any]]:
    """The figures of each span. The last span holds the others."""
    # Unlike the public rollup, this table names protected countries. It is large, so read it once.
    marts.db.execute(f"""
        create or replace temp table people_daily as
        select period_start::date as day, country, campaign, sum(view_count) as view_count
        from pageviews_sanitized where agent_type = 'user' and {spans[-1].hold("period_start")}
        group by all""")

    def figures(days: Days) -> dict[str, Any]:
        public, rows = audience.read(marts, days, is_daily), f"people_daily where {days.hold()}"
        visitors = series(marts, days, "visitors_daily", "'visitors'", "sum(visitor_count)")
        campaigns = f"{rows} and campaign not in ('-', 'unknown')"
        return {
            **public,
            "trend": replace(visitors, values=public["trend"].values | visitors.values),
            "totals": totals(marts, days),
            "before": totals_before(marts, days),
            "gaps": gaps(marts, days),
            "withheld": privacy.withheld_views(marts, days),
            "countries": audience.informative(ranking(marts, rows, "country", "view_count")),
            "campaigns": audience.known_ranking(
                marts, campaigns, "campaign", "view_count", is_daily
            ),
            "hours": hours(marts, days, time_zone),
            **server(marts, days, is_daily),
        }

    return [figures(days) for days in spans]
