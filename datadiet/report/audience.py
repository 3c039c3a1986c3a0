"""What people viewed, where they came from and with what. Only public marts are read here, as the
report and the published site share these figures."""

from collections.abc import Mapping
from typing import Any

from datadiet.report.catalog import Marts
from datadiet.report.days import Days, days_of
from datadiet.report.figures import REDACTED, TOP, Ranking, ranking, series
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


def known_ranking(
    marts: Marts,
    rows: str,
    text: str,
    count: str,
    is_daily: bool,
    name: str | None = None,
    top: int = TOP,
    **more: str,
) -> Ranking:
    """Rank a column that shows only known text. With a `name`, each project has its own rows.

    A row is `exact` unless its folder or `Redacted` has counts on a day on which it has none of its
    own. Under hourly releases a text can be both named and redacted within one day. A folder's row
    is only what was counted under it, and so is exact.
    """
    project = "project" if name else "''"
    keys = {"project": f"min({project})", "title": f"min({text})"}
    ranked = ranking(marts, rows, name or text, count, top, **keys, **more)
    titles = ", ".join(map(literal, [REDACTED, *(row["title"] for row in ranked.rows)]))
    found = marts.rows(f"""
        select {project} as project, {text} as title, list(distinct day) as days
        from (from {rows}) where {text} in ({titles}) or {text} like '%/*' group by 1, 2""")
    named_on = {(row["project"], row["title"]): set(row["days"]) for row in found}
    for shown in ranked.rows:
        hidden_on = {day for row in found if may_hide(row, shown) for day in row["days"]}
        own_days = named_on[shown["project"], shown["title"]] if is_daily else set()
        shown["exact"] = hidden_on <= own_days or shown["title"].endswith("/*")
    return ranked


def top_pages(marts: Marts, days: Days, is_daily: bool) -> Ranking:
    rows, name = people(PAGES, days), full_name(marts, days, "page_title")
    return known_ranking(marts, rows, "page_title", "view_count", is_daily, name, TOP_PAGES)


def sources(marts: Marts, days: Days, is_daily: bool) -> Ranking:
    """A listed name, such as Google, is never redacted. Any other is a host."""
    rows = f"{people(REFERERS, days)} where referer_class like 'external%'"
    found = known_ranking(marts, rows, "referer_name", "view_count", is_daily)
    for row in found.rows:
        row["exact"] |= "." not in row["name"]
    return found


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
    tells = any(row["name"] not in blank for row in found.rows) if found.rows else found.redacted
    return found if tells else None


def read(marts: Marts, days: Days, is_daily: bool) -> dict[str, Any]:
    def top(mart: str, name: str) -> Ranking:
        return ranking(marts, people(mart, days), name, "view_count")

    pages = top_pages(marts, days, is_daily)
    return {
        "days": days,
        "views": pages.total,
        "trend": series(marts, days, people(BROWSERS, days), "'views'", "sum(view_count)"),
        "pages": pages,
        "channels": informative(top(REFERERS, "referer_class")),
        "sources": sources(marts, days, is_daily),
        "countries": informative(top(COUNTRIES, "country")),
        "browsers": informative(top(BROWSERS, "browser_family")),
        "systems": informative(top(BROWSERS, "os_family")),
        "access": top(BROWSERS, "access_method"),
    }
