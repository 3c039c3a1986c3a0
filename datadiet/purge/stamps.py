"""Find the timestamps in the lines of a log."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from datadiet.purge.span import Span

MONTHS = b"jan feb mar apr may jun jul aug sep oct nov dec".split()
MINUTE = timedelta(minutes=1)
Groups = tuple[bytes, ...]
Stamp = tuple[Callable[..., Span], Groups]  # Not yet parsed, so that repeats cost nothing.

# This takes the rest of the line with it: what follows is the visitor's text, not the time.
ACCESS_LOG = re.compile(rb"\[(\d\d/\w{3}/\d{4}:\d\d:\d\d):\d\d(?:\.\d+)? ([+-]\d{4})\].*")
# The same for Caddy's and Wikimedia's JSON, and for a line with another time before its request.
JSON_ACCESS_LOG = re.compile(rb'"logger": ?"http\.log\.|"uri_path":')
OWN_TIME = re.compile(rb'"(?:ts|dt)": ?(?:"[^"]*"|[\d.]+)')
REQUEST = re.compile(rb'"[A-Z]+ /\S* HTTP/.*')


def access_log(minute: bytes, zone: bytes) -> Span:
    return named_month(minute[3:6], minute[:2], minute[12:], minute[7:11], zone)


def named_month(month: bytes, day: bytes, clock: bytes, year: bytes, zone: bytes = b"") -> Span:
    return iso(b"%s-%02d-%02d" % (year, MONTHS.index(month.lower()) + 1, int(day)), clock, zone)


def syslog(month: bytes, day: bytes, clock: bytes) -> Span:
    """There is no year, so take the latest that it could be."""
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    span = named_month(month, day, clock, b"%d" % tomorrow.year)
    if span.start <= tomorrow:
        return span
    return named_month(month, day, clock, b"%d" % (tomorrow.year - 1))


def iso(day: bytes, clock: bytes, zone: bytes) -> Span:
    start = datetime.fromisoformat((day.replace(b"/", b"-") + b"T" + clock + zone).decode())
    return Span.of(start, start + MINUTE)


def whole_day(day: bytes) -> Span:
    start = datetime.fromisoformat(day.decode())
    return Span.of(start, start + timedelta(days=1))


def epoch(hundreds_of_seconds: bytes) -> Span:
    start = datetime.fromtimestamp(int(hundreds_of_seconds) * 100, UTC)
    return Span(start, start + timedelta(seconds=100))


# Any of a record's times could be its own, so all of them count.
OTHER_FORMATS: dict[Callable[..., Span], re.Pattern[bytes]] = {
    iso: re.compile(
        rb"(20\d\d[-/]\d\d[-/]\d\d)[T \t](\d\d:\d\d)(?::\d\d(?:[.,]\d+)?)? ?(Z|[+-]\d\d:?\d\d|)"
    ),
    whole_day: re.compile(rb'(20(?<![^",;\t]20)\d\d-\d\d-\d\d)(?=[",;\r]|\t(?!\d\d:)|$)'),
    epoch: re.compile(rb'"(?:ts|dt|time|timestamp|msec)": ?"?([12]\d{7})\d\d(?:\d{3})*(?!\d)'),
    syslog: re.compile(rb"\A([A-Z][a-z]{2}) +(\d\d?) (\d\d:\d\d):\d\d "),
    named_month: re.compile(rb"\A\[\w{3} (\w{3}) +(\d\d?) (\d\d:\d\d):[\d.]+ (\d{4})\]"),
}


def stamps_in(line: bytes) -> list[Stamp]:
    if JSON_ACCESS_LOG.search(line) and (own := OWN_TIME.search(line)):
        return other_stamps(own[0])
    if found := ACCESS_LOG.search(line):
        return [(access_log, found.groups())]
    return other_stamps(REQUEST.sub(b"", line)) or other_stamps(line)


def other_stamps(line: bytes) -> list[Stamp]:
    return [
        (parser, found.groups())
        for parser, pattern in OTHER_FORMATS.items()
        for found in pattern.finditer(line)
    ]


def scan(text: bytes) -> tuple[set[Stamp], int]:
    """The distinct stamps in some whole lines, and the lines with one less the lines without."""
    found = ACCESS_LOG.findall(text)
    if len(found) >= text.count(b"\n") + (not text.endswith(b"\n")):
        return {(access_log, groups) for groups in set(found)}, len(found)
    stamps: set[Stamp] = set()
    balance = 0
    for line in filter(bytes.strip, text.splitlines()):
        in_line = stamps_in(line)
        stamps.update(in_line)
        balance += 1 if in_line else -1
    return stamps, balance


@lru_cache(maxsize=2**14)
def parse(stamp: Stamp) -> Span | None:
    parser, groups = stamp
    try:
        return parser(*groups)
    except ValueError, OverflowError:
        return None
