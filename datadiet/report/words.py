"""Numbers and dates as people write them."""

from datetime import datetime, timedelta


def number(value: float) -> str:
    return f"{value:,.0f}"


def cell(value: float) -> str:
    return number(value) if isinstance(value, int) else f"{value:z.2f}"


def percent(share: float) -> str:
    """Never rounds some to none, or nearly all to all."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.0%}" if share in (0, 1) else f"{share:.1%}"


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'s' * (count != 1)}"


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def span(start: datetime, end: datetime) -> str:
    """`end` is the first moment after the span."""
    last = end - timedelta(seconds=1)
    if start.date() == last.date():
        is_whole = end - start == timedelta(days=1)
        return day(start) + ("" if is_whole else f", {start:%H:%M} to {end:%H:%M} UTC")
    if start.year != last.year:
        return f"{day(start)} to {day(last)}"
    return f"{start.day}{f' {start:%B}' * (start.month != last.month)} to {day(last)}"
