"""What people viewed, where they came from and with what. Only public marts are read here, as the
report and the published site share these figures."""

from collections.abc import Mapping
from typing import Any

from datadiet.report.catalog import Marts
from datadiet.report.days import Days, days_of
from datadiet.report.figures import REDACTED, Ranking, ranking, series
from datadiet.store.sql import literal

PAGES, REFERERS = "pageviews_by_page_daily", "pageviews_by_referer_daily"
COUNTRIES, BROWSERS = "pageviews_by_country_daily", "pageviews_by_browser_daily"
TOP_PAGES = 15


def people(mart: str, days: Days) -> str:
    return f"(from {mart} where agent_type = 'user' and {days.hold()})"


def published_days(marts: Marts) -> Days | None:
    return days_of(marts, BROWSERS)


def views(marts: Marts, days: Days) -> int:
    return marts.value(f"select coalesce(sum(view_count), 0) from {people(BROWSERS, days)}")


def site_name(marts: Marts) -> str | None:
    """The project with most of the views, if it has a name."""
    projects = ranking(marts, BROWSERS, "project", "view_count", top=1)
    names = [row["name"] for row in projects.rows if row["share"] > 0.5]
    return next((name for name in names if name not in ("site", "-")), None)


def full_name(marts: Marts, days: Days, path: str) -> str:
    """SQL for a path or title, with its project where people viewed more than one."""
    if marts.value(f"select count(distinct project) < 2 from {people(BROWSERS, days)}"):
        return path
    return f"""case
        when {path} = '{REDACTED}' then {path}
        when {path} like '/%' and project != '{REDACTED}' then project || {path}
        else project || ' · ' || {path} end"""


def top_pages(marts: Marts, days: Days, is_daily: bool) -> Ranking:
    """A page's row is `exact` unless its folder or `Redacted` has views on a day on which it has
    none of its own. Under hourly releases a page can be both named and redacted within one day."""
    rows = people(PAGES, days)
    pages = ranking(
        marts,
        rows,
        full_name(marts, days, "page_title"),
        "view_count",
        TOP_PAGES,
        project="min(project)",
        title="min(page_title)",
    )
    titles = ", ".join(literal(name) for name in [REDACTED, *(row["title"] for row in pages.rows)])
    found = marts.rows(f"""
        select project, page_title as title, list(day) as days
        from {rows} where page_title in ({titles}) or page_title like '%/*' group by 1, 2""")
    named_on = {(row["project"], row["title"]): set(row["days"]) for row in found}
    for page in pages.rows:
        hidden_on = {day for row in found if may_hide(row, page) for day in row["days"]}
        own_days = named_on[page["project"], page["title"]] if is_daily else set()
        page["exact"] = hidden_on <= own_days
    return pages


def may_hide(row: Mapping[str, Any], page: Mapping[str, Any]) -> bool:
    if row["project"] not in (page["project"], REDACTED):
        return False
    if row["title"] == page["title"]:
        return row["project"] != page["project"]
    return row["title"] == REDACTED or (
        row["title"].endswith("/*")
        and f"{page['title']}/".startswith(row["title"].removesuffix("*"))
    )


def informative(found: Ranking) -> Ranking | None:
    """None where the logs do not tell, so that no chart shows only `Unknown`."""
    blank = ("Unknown", "unknown", "-")
    return found if any(row["name"] not in blank for row in found.rows) else None


def read(marts: Marts, days: Days, is_daily: bool) -> dict[str, Any]:
    def top(mart: str, name: str, among: str = "true") -> Ranking:
        return ranking(marts, f"{people(mart, days)} where {among}", name, "view_count")

    pages = top_pages(marts, days, is_daily)
    return {
        "days": days,
        "views": pages.total,
        "trend": series(marts, days, people(BROWSERS, days), "'views'", "sum(view_count)"),
        "pages": pages,
        "channels": informative(top(REFERERS, "referer_class")),
        "sources": top(REFERERS, "referer_name", "referer_class like 'external%'"),
        "countries": informative(top(COUNTRIES, "country")),
        "browsers": informative(top(BROWSERS, "browser_family")),
        "systems": informative(top(BROWSERS, "os_family")),
        "access": top(BROWSERS, "access_method"),
    }
