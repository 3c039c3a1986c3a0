"""Logs whose `#Fields:` lines name their columns: CloudFront's, IIS's and others'."""

import functools
import re
from collections.abc import Sequence
from dataclasses import replace

from datadiet.inputs.logs import fields
from datadiet.inputs.logs.layout import Layout
from datadiet.inputs.logs.patterns import Pattern, Variable, up_to

HEADER = "#Fields:"
SPELLINGS = {
    "client": "c-ip",
    "time": "timestamp(ms) timestamp",
    "date": "date",
    "time_of_day": "time",
    "method": "cs-method",
    "host": "x-host-header cs-host cs(Host)",
    "target": "cs-uri",
    "path": "cs-uri-stem",
    "query": "cs-uri-query",
    "status": "sc-status",
    "bytes_sent": "sc-bytes",
    "content_type": "sc-content-type sc(Content-Type) rs(Content-Type)",
    "user_agent": "cs(User-Agent)",
    "referer": "cs(Referer) cs(Referrer)",
    "accept_language": "cs(Accept-Language)",
    "purpose": "cs(Sec-Purpose) Sec-Purpose",
    "range_header": "cs(Range)",
    "country": "c-country",
}
ESCAPED = dict.fromkeys(("user_agent", "forwarded_for"), fields.unescape_text)
W3C = Layout(
    "w3c",
    SPELLINGS | {"forwarded_for": "X-Forwarded-For cs(X-Forwarded-For)"},
    decoders=dict.fromkeys(SPELLINGS, fields.unquoted) | ESCAPED,
    messages="^#",
    zone="utc",
    how_to_log_agent="Add cs(User-Agent) to the log's fields.",
)
# Its X-Forwarded-For is whatever the reader sent, and `c-ip` is the reader.
CLOUDFRONT = replace(
    W3C,
    name="cloudfront",
    spellings=SPELLINGS,
    decoders=ESCAPED | dict.fromkeys(("path", "query", "referer"), fields.unescape_url),
)
# CloudFront's default columns, for its files without a header. It adds new ones at the end.
CLOUDFRONT_HEADER = f"""{HEADER} date time x-edge-location sc-bytes c-ip cs-method cs(Host)
    cs-uri-stem sc-status cs(Referer) cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type
    x-edge-request-id x-host-header cs-protocol cs-bytes time-taken x-forwarded-for ssl-protocol
    ssl-cipher x-edge-response-result-type cs-protocol-version fle-status fle-encrypted-fields
    c-port time-to-first-byte x-edge-detailed-result-type sc-content-type sc-content-len
    sc-range-start sc-range-end"""
SHAPES = {"date": r"\d{4}-\d\d-\d\d", "sc-status": r"\d+|-"}


def letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


NAMES = {letters(name): name for names in W3C.spellings.values() for name in names.split()}


def column_name(name: str) -> str:
    """As `SPELLINGS` has it: Parquet files say `cs_User_Agent`."""
    return NAMES.get(letters(name), name)


def layout_of(header: str, lines: Sequence[str], is_cloudfront: bool) -> Layout:
    """The header is spelled with spaces, so some lines have to show what parts their values."""
    delimiter = "\t" if 2 * sum("\t" in line for line in lines) > len(lines) else " "
    has_quotes = delimiter == " " and any(' "' in line for line in lines)
    is_cloudfront |= bool(re.search("x-edge-|x-host-header|c-country", header))
    return delimited(header, delimiter, has_quotes, is_cloudfront)


@functools.lru_cache(maxsize=100)
def delimited(header: str, delimiter: str, has_quotes: bool, is_cloudfront: bool) -> Layout:
    shape = '"[^"]*"|' * has_quotes + up_to(delimiter)
    *names, last = [*map(column_name, header.removeprefix(HEADER).split())] or [HEADER]
    variables = [Variable(name, SHAPES.get(name, shape), delimiter) for name in names]
    variables.append(Variable(last, ".*" if header == CLOUDFRONT_HEADER else shape))
    layout = CLOUDFRONT if is_cloudfront else W3C
    return replace(layout, pattern=Pattern("", tuple(variables)), header=header)
