"""The figures of the areas beside traffic. Each is None where its mart has no rows."""

import re
from dataclasses import replace
from typing import Any

from datadiet.report.catalog import Marts
from datadiet.report.days import Days, days_of
from datadiet.report.figures import Ranking, ranking, series


def devices(marts: Marts, asked: Days) -> dict[str, Any] | None:
    among = asked.hold("period_start")
    days = days_of(marts, f"unique_devices_daily where {among}", "period_start")
    months = marts.rows(f"""
        select strftime(period_start, '%B %Y') as name, sum(uniques_estimate) as count
        from unique_devices_monthly where {among}
        group by period_start order by period_start desc limit 12""")
    if not days and not months:
        return None
    parts = "(unpivot unique_devices_daily on uniques_underestimate, uniques_offset)"
    daily_average = "sum(value) / count(distinct period_start)"
    return {
        "series": days and series(marts, days, parts, "name", daily_average, "period_start"),
        "months": months,
    }


def edits(marts: Marts, asked: Days) -> Ranking | None:
    rows = f"edit_count_buckets_daily where {asked.hold()}"
    buckets = ranking(marts, rows, "edit_count_bucket", "event_count")
    ordered = sorted(buckets.rows, key=lambda row: list(map(int, re.findall(r"\d+", row["name"]))))
    return replace(buckets, rows=ordered) or None


def quality(marts: Marts, asked: Days) -> dict[str, Any] | None:
    if not (days := days_of(marts, f"device_quality_daily where {asked.hold()}")):
        return None
    share = "sum(device_count) / sum(seen_device_count)"
    reasons = marts.rows(f"""
        select reason as name, sum(device_count) as count, {share} as share,
            sum(rejected_device_count) / sum(seen_device_count) as rejected,
            sum(seen_device_count) as seen, sum(pending_device_count) as pending
        from device_quality_daily where {days.hold()} group by 1 order by 2 desc, 1""")
    apps = f"(from app_quality_daily where {asked.hold()} qualify day = max(day) over ())"
    return {
        "days": days,
        "reasons": reasons,
        "seen": reasons[0]["seen"],
        "rejected": reasons[0]["rejected"],
        "pending": sum(row["pending"] for row in reasons),
        "series": series(marts, days, "device_quality_daily", "reason", share),
        "apps": ranking(marts, apps, "verdict", "1"),
    }
