"""Where the requests went, and what people's views lost on the way."""

from typing import Any

from datadiet.report import audience
from datadiet.report.catalog import Marts, Row
from datadiet.report.days import ALWAYS, Days, days_of
from datadiet.report.figures import ranking, series
from datadiet.report.labels import FIELDS, MAIN_FIELDS

LOSSES = "(from information_loss where agent_type = 'user')"
REDACTED_SHARE = "sum(hidden_view_count) / sum(view_count)"


def lost_fields(marts: Marts, among: str = "true") -> list[Row]:
    """A field without bits told nothing, as geography does without a geo database. Titles have no
    figure for bits."""
    return marts.rows(f"""
        select field, {REDACTED_SHARE} as share, sum(bits) as bits, sum(bits_lost) as bits_lost
        from {LOSSES} where {among}
        group by 1 having sum(bits) is distinct from 0 order by share desc, field""")


def withheld_views(marts: Marts, days: Days) -> int | None:
    """People's views that are in no pageview mart. None if some of the days are from before losses
    were counted by agent type."""
    titles = marts.row(f"""
        select sum(view_count) filter (agent_type = 'user') as views,
            bool_or(agent_type = 'all') as is_mixed
        from information_loss where field = 'page_title' and {days.hold("period_start")}""")
    return None if titles["is_mixed"] else (titles["views"] or 0) - audience.views(marts, days)


def requests(marts: Marts, asked: Days) -> dict[str, Any] | None:
    """A line that could not be read has no day, and counts only when no days are chosen."""
    rows = f"(from request_accounting where {asked.hold('period_start')} or {asked == ALWAYS})"
    if not (outcomes := ranking(marts, rows, "outcome", "request_count")):
        return None
    days = days_of(marts, rows, "period_start")
    return {
        "days": days,
        "outcomes": outcomes,
        "withheld_of_people": withheld_views(marts, asked),
        "series": days
        and series(marts, days, rows, "outcome", "sum(request_count)", "period_start"),
        "automated": ranking(
            marts, f"automated_views_daily where {asked.hold()}", "rule", "view_count"
        ),
    }


def losses(marts: Marts, asked: Days) -> dict[str, Any] | None:
    among = asked.hold("period_start")
    if not (days := days_of(marts, f"{LOSSES} where {among}", "period_start")):
        return None
    fields = lost_fields(marts, among)
    bits, lost = (sum(row[name] or 0 for row in fields) for name in ("bits", "bits_lost"))
    shares = {row["field"]: row["share"] for row in fields}
    return {
        "fields": shares,
        "main_fields": {name: FIELDS[name] for name in MAIN_FIELDS if name in shares},
        "kept": 1 - lost / bits if bits else None,
        "series": series(marts, days, LOSSES, "field", REDACTED_SHARE, "period_start"),
    }
