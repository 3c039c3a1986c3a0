"""Periods, which are named by their first hour in UTC: `2015-05-17T00`.

Rows without a date go by the day they were loaded: `2015-05-17-undated`.
"""

from collections.abc import Collection
from datetime import UTC, date, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)
UNDATED_KEY = -1
LENGTHS = ("hour", "day", "month")


def is_dated(period: str) -> bool:
    return not period.endswith("undated")


def start(period: str) -> datetime:
    return datetime.fromisoformat(period if is_dated(period) else period[:10]).replace(tzinfo=UTC)


def name(moment: date) -> str:
    return moment.strftime("%Y-%m-%dT%H")


def undated(now: datetime) -> str:
    return f"{now:%Y-%m-%d}-undated"


def longest(*lengths: str) -> str:
    return max(lengths, key=LENGTHS.index)


def enclosing(period: str, length: str) -> str:
    """The hour, day or month that holds a period."""
    if length == "hour" or not is_dated(period):
        return period
    return f"{period[:10]}T00" if length == "day" else f"{period[:7]}-01T00"


def end(period: str, length: str) -> datetime:
    if length == "month":
        return (start(period) + timedelta(days=31)).replace(day=1)
    return start(period) + (HOUR if length == "hour" else 24 * HOUR)


def days_around(period: str, window: list[int]) -> list[str]:
    """A window such as [-7, 0] counts days from the period's own."""
    if not is_dated(period):
        return [period]
    day = start(enclosing(period, "day"))
    return [name(day + timedelta(days=shift)) for shift in range(window[0], window[1] + 1)]


def key(period: str) -> int:
    """What SQL knows a period by: hours since 1970."""
    return (start(period) - EPOCH) // HOUR if is_dated(period) else UNDATED_KEY


def from_key(hours: int, now: datetime) -> str:
    return undated(now) if hours == UNDATED_KEY else name(EPOCH + hours * HOUR)


def condition(wanted: Collection[str]) -> str:
    """SQL for the rows of some periods. It is never NULL."""
    starts = [f"timestamp '{start(p):%Y-%m-%d %H:00:00}'" for p in sorted(wanted) if is_dated(p)]
    dated = f"period_start in ({', '.join(starts)})" if starts else "period_start != period_start"
    return f"coalesce({dated}, {len(starts) < len(wanted)})"
