"""Numbers and dates as people write them."""

from datetime import date, datetime, timedelta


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


def short(value: float) -> str:
    """For an axis: 1500 is `1.5k`."""
    for limit, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if value >= limit:
            return f"{value / limit:g}{suffix}"
    return f"{value:g}"


def size(count: float) -> str:
    for limit, unit in ((1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")):
        if count >= limit:
            return f"{count / limit:.1f}\N{NO-BREAK SPACE}{unit}"
    return f"{count:.0f}\N{NO-BREAK SPACE}B"


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def clock(hour: int, minute: int) -> str:
    return f"{hour:02}:{minute:02}"


def day(moment: date) -> str:
    return f"{moment.day} {moment:%B %Y}"


def days(first: date, last: date) -> str:
    if first == last:
        return day(first)
    if first.year != last.year:
        return f"{day(first)} to {day(last)}"
    return f"{first.day}{f' {first:%B}' * (first.month != last.month)} to {day(last)}"


def span(start: datetime, end: datetime) -> str:
    """`end` is the first moment after the span."""
    first, last = start.date(), (end - timedelta(seconds=1)).date()
    is_part_of_a_day = first == last and end - start < timedelta(days=1)
    return days(first, last) + f", {start:%H:%M} to {end:%H:%M} UTC" * is_part_of_a_day


def printable(text: str) -> str:
    """A title is a visitor's text, and must not steer the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
