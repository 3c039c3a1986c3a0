"""Find the timestamps in the lines of a log."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from operator import attrgetter

from datadiet.purge.span import Span

MONTHS = b"jan feb mar apr may jun jul aug sep oct nov dec".split()
MINUTE = timedelta(minutes=1)
Groups = tuple[bytes, ...]
RawTime = tuple[Callable[..., Span], Groups]  # Not yet parsed, so that repeats cost nothing.

# In a request's line only its own time counts, since the visitor chooses much of the rest.
CLOCK = rb"(\d\d/\w{3}/\d{4}:\d\d:\d\d):\d\d(?:\.\d+)?(?: ([+-]\d{4}))?"
ACCESS_LOG = re.compile(rb"\[%b\].*" % CLOCK)
JSON_ACCESS_LOG = re.compile(
    rb'"logger": ?"http\.log\.|"(?:uri_path|cs-uri-stem|ClientRequestURI|httpRequest|RequestPath'
    rb'|request_method|request_uri)":|"request": ?"[A-Z]+ '
)
TIME_KEYS = rb"ts|dt|time|timestamp|timestamp\(ms\)|msec|EdgeStartTimestamp"
OWN_TIME = re.compile(
    rb'"(?:%b|date|time_local|time_iso8601|StartUTC)": ?(?:"[^"]*"|[\d.]+)' % TIME_KEYS
)
# What follows the time in most other logs, in W3C's and CloudFront's, and in Caddy's console.
REQUEST = re.compile(
    rb'"[A-Z]+ (?:/|\w+://)\S* HTTP/.*|[ \t](?:GET|HEAD|POST)(?: /|\t).*|\thttp\.log\..*'
)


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
    start = datetime.fromtimestamp(int(hundreds_of_seconds.replace(b".", b"")) * 100, UTC)
    return Span(start, start + timedelta(seconds=100))


# Any of a record's times could be its own, so all of them count.
OTHER_FORMATS: dict[Callable[..., Span], re.Pattern[bytes]] = {
    iso: re.compile(
        rb"(20\d\d[-/]\d\d[-/]\d\d)[T \t](\d\d:\d\d)(?::\d\d(?:[.,]\d+)?)? ?(Z|[+-]\d\d:?\d\d|)"
    ),
    whole_day: re.compile(rb'(20(?<![^",;\t]20)\d\d-\d\d-\d\d)(?=[",;\r]|\t(?!\d\d:)|$)'),
    epoch: re.compile(
        rb'(?:"(?:%b)": ?"?|\A(?=[\d.e+]+\t))([12]\.?\d{7})\d\d(?:(?:\d{3})*(?!\d)|\d*e\+)'
        % TIME_KEYS
    ),
    access_log: re.compile(rb'(?:\A|")%b' % CLOCK),
    syslog: re.compile(rb"\A([A-Z][a-z]{2}) +(\d\d?) (\d\d:\d\d):\d\d "),
    named_month: re.compile(rb"\A\[\w{3} (\w{3}) +(\d\d?) (\d\d:\d\d):[\d.]+ (\d{4})\]"),
}


def times_in(line: bytes) -> list[RawTime]:
    if JSON_ACCESS_LOG.search(line) and (own := other_times(b",".join(OWN_TIME.findall(line)))):
        return own
    if found := ACCESS_LOG.search(line):
        return [(access_log, found.groups(b""))]
    return other_times(REQUEST.sub(b"", line)) or other_times(line)


def other_times(line: bytes) -> list[RawTime]:
    return [
        (parser, found.groups(b""))
        for parser, pattern in OTHER_FORMATS.items()
        for found in pattern.finditer(line)
    ]


def scan(text: bytes) -> Counter[Span | None]:
    """How many of some whole lines have each latest time, or none. Comments are not counted."""
    found = ACCESS_LOG.findall(text)
    lines: Counter[Span | None] = Counter()
    if len(found) >= text.count(b"\n") + (not text.endswith(b"\n")):
        for groups, count in Counter(found).items():
            lines[parse((access_log, groups))] += count
        return lines
    for line in filter(bytes.strip, text.splitlines()):
        if (span := latest_in(line)) or not line.startswith(b"#"):
            lines[span] += 1
    return lines


def latest_in(line: bytes) -> Span | None:
    return max(filter(None, map(parse, times_in(line))), key=attrgetter("end"), default=None)


@lru_cache(maxsize=2**14)
def parse(raw: RawTime) -> Span | None:
    parser, groups = raw
    try:
        return parser(*groups)
    except ValueError, OverflowError:
        return None
