"""Periods, which are named by their first hour in UTC: `2015-05-17T00`.

Rows without a date go by the day they were loaded: `2015-05-17-undated`.
"""

from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)
UNDATED_KEY = -1


def is_dated(period: str) -> bool:
    return not period.endswith("undated")


def start(period: str) -> datetime:
    return datetime.fromisoformat(period if is_dated(period) else period[:10]).replace(tzinfo=UTC)


def name(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H")


def undated(now: datetime) -> str:
    return f"{now:%Y-%m-%d}-undated"


def enclosing(period: str, length: str) -> str:
    """The hour, day or month that holds a period."""
    return {"hour": period, "day": f"{period[:10]}T00", "month": f"{period[:7]}-01T00"}[length]


def end(period: str, length: str) -> datetime:
    if length == "month":
        return (start(period) + timedelta(days=31)).replace(day=1)
    return start(period) + (HOUR if length == "hour" else 24 * HOUR)


def key(period: str) -> int:
    """What the engines partition a period's rows by: hours since 1970."""
    return (start(period) - EPOCH) // HOUR if is_dated(period) else UNDATED_KEY


def from_key(hours: int, now: datetime) -> str:
    return undated(now) if hours == UNDATED_KEY else name(EPOCH + hours * HOUR)
