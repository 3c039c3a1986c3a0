"""From the values that a layout logs to the columns of the source `log_lines`."""

import functools
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from datadiet.inputs.logs import times
from datadiet.inputs.logs.layout import Layout
from datadiet.inputs.logs.patterns import Pattern, Variable, up_to
from python_udfs.functions import geography
from python_udfs.functions.distinct import map_distinct

TEXTS = (
    *("peer", "forwarded_for", "method", "host", "target", "status", "bytes_sent", "content_type"),
    *("user_agent", "referer", "accept_language", "purpose", "range_header", "cdn_country_code"),
    "x_analytics",
)
SCHEMA = pa.schema(
    {"line": pa.string(), "requested_at": pa.timestamp("us"), **dict.fromkeys(TEXTS, pa.string())}
)
# Servers log the request line as it came, so its target may have spaces.
REQUEST = Pattern(
    "",
    (Variable("method", up_to(" "), " "), Variable("target", ".*?", " HTTP/"), Variable("", ".*")),
)
WITHOUT_PROTOCOL = "(?s)^(?P<method>[^ ]*) ?(?P<target>.*)"
URL = Pattern(
    "", (Variable("", "[a-z]+", "://"), Variable("host", up_to("/"), "/"), Variable("", ".*"))
)
# Where Fastly's names for countries are not ours, after `plain_name`.
OTHER_NAMES = {
    "russian federation": "RU",
    "korea (south)": "KR",
    "korea, republic of": "KR",
    "korea (north)": "KP",
    "viet nam": "VN",
    "czech republic": "CZ",
    "syrian arab republic": "SY",
}


@dataclass(frozen=True)
class Options:
    now: datetime
    zone: str | None = None
    trusted_proxies: int | None = None


def without_blanks(values: pa.Array) -> pa.Array:
    return pc.if_else(pc.is_in(values, pa.array(["", "-"])), None, values)


def joined(*columns: pa.Array, by: str = "") -> pa.Array:
    return pc.binary_join_element_wise(*columns, by)


def unescape_text(values: pa.Array) -> pa.Array:
    """CloudFront writes a space as `%20`, or as `%2520` in older logs. IIS writes it as `+`."""

    def unescape(text: str) -> str:
        text = unquote(unquote(text.strip('"')))
        return text if " " in text else text.replace("+", " ")

    return map_distinct(values, unescape, pa.string())


def unescape_url(values: pa.Array) -> pa.Array:
    """CloudFront escapes the `%` of a URL's own escapes."""
    return pc.replace_substring(values, "%25", "%")


def unescape_capture(values: pa.Array) -> pa.Array:
    """HAProxy writes `#7C` for `|`."""
    return map_distinct(
        values, lambda text: unquote(text.replace("%", "%25").replace("#", "%")), pa.string()
    )


def unquoted(values: pa.Array) -> pa.Array:
    return pc.utf8_trim(values, '"')


def list_items(values: pa.Array) -> pa.Array:
    """A JSON list of addresses, as one header."""
    return pc.replace_substring_regex(values, r'^\[|"|\]$', "")


def without_empty_args(values: pa.Array) -> pa.Array:
    """nginx logs `$uri$is_args$args` as `/a.html-` where there is no query."""
    return pc.replace_substring_regex(values, r"^([^?]*)-$", r"\1")


def without_null(values: pa.Array) -> pa.Array:
    """Fastly writes `(null)` for a header that was not sent."""
    return pc.if_else(pc.equal(values, "(null)"), "-", values)


def extracted(regex: str, values: pa.Array) -> pa.Array:
    """The one group of a regular expression."""
    distinct = values.dictionary_encode()
    return pc.extract_regex(distinct.dictionary, regex).flatten()[0].take(distinct.indices)


def plain_name(country: str) -> str:
    return country.lower().removeprefix("the ")


@functools.cache
def country_codes() -> dict[str, str]:
    """ISO codes, by themselves and by their countries' names."""
    countries = geography.countries().items()
    return OTHER_NAMES | {
        plain_name(spelling): code for code, (_, name) in countries for spelling in (code, name)
    }


def country_code(text: str) -> str | None:
    name = plain_name(text)
    return country_codes().get(name) or country_codes().get(name.partition(" (")[0])


class Fields:
    """The fields of a batch of lines. One that the layout does not log is NULL."""

    def __init__(self, layout: Layout, lines: pa.Array, options: Options) -> None:
        self.layout, self.lines, self.options = layout, lines, options
        self.values = layout.split(lines)
        self.nothing = pa.nulls(len(lines), pa.string())

    def __getitem__(self, name: str) -> pa.Array:
        logged = (self.values[source] for source in self.layout.sources.get(name, []))
        *better, last = [one for one in logged if one.null_count < len(one)] or [self.nothing]
        values = pc.coalesce(*map(without_blanks, better), last, *better) if better else last
        if name in self.layout.decoders and values is not self.nothing:
            values = self.layout.decoders[name](values)
        if name in self.layout.omitted:
            return values.fill_null("-")
        return without_blanks(values) if name in self.layout.optional else values

    def first(self, *columns: pa.Array) -> pa.Array:
        """The first value of each row that is not NULL."""
        found = [column for column in columns if column.null_count < len(column)]
        return pc.coalesce(*found) if len(found) > 1 else next(iter(found), self.nothing)

    def batch(self) -> pa.RecordBatch:
        columns = {"line": self.identity(), "requested_at": self.time()}
        columns |= self.clients() | self.request()
        columns["cdn_country_code"] = map_distinct(self["country"], country_code, pa.string())
        return pa.record_batch(
            [columns[name] if name in columns else self[name] for name in SCHEMA.names], SCHEMA
        )

    def is_message(self) -> pa.Array:
        found = pa.repeat(False, len(self.lines))
        for name, rule in self.layout.only.items():
            values = self.values[name].dictionary_encode()
            is_request = pc.match_substring_regex(values.dictionary, rule).take(values.indices)
            found = pc.or_(found, pc.invert(is_request).fill_null(False))
        return found

    def identity(self) -> pa.Array:
        """What copies of a line are known by. Stored requests have its digest, so it must stay."""
        if not self.layout.identity:
            return self.lines
        values = self.values | {"sequence": self.values["sequence"].fill_null("")}
        name = pc.binary_join_element_wise(
            *(values[key] for key in self.layout.identity), " ", null_handling="skip"
        )
        return pc.if_else(self.values["sequence"].is_valid(), name, self.lines)

    def time(self) -> pa.Array:
        if self.layout.strptime:
            texts = joined(*(self.values[name] for name in self.layout.sources["time"]), by=" ")
        else:
            texts = self.first(self["time"], joined(self["date"], self["time_of_day"], by=" "))
        zone = self.options.zone if self.layout.zone != "utc" else None
        return times.parse(texts, zone or "UTC", self.layout.strptime)

    def clients(self) -> dict[str, pa.Array]:
        """Where the list of hops is logged in the place of the client, its last is the peer."""
        peer, chain = self["client"], self["forwarded_chain"]
        forwarded = self.first(
            without_blanks(self["forwarded_for"]),
            without_blanks(pc.replace_substring_regex(chain, "(^|,)[^,]*$", "")),
            without_blanks(self["real_ip"]),
        )
        hops = self.first(peer, chain, forwarded)
        is_list = pc.match_substring(hops, ",")
        if not self.options.trusted_proxies:
            # An address that stands alone for the client is no sign of an undeclared proxy.
            forwarded = pc.if_else(self.first(peer, chain).is_valid(), forwarded, None)
        if is_list.true_count:
            forwarded = self.first(forwarded, pc.if_else(is_list, hops, None))
            hops = pc.replace_substring_regex(hops, "^.*, *", "")
        return {"peer": hops, "forwarded_for": forwarded}

    def request(self) -> dict[str, pa.Array]:
        """What was asked for comes before what was served after rewrites."""
        line = self["request"]
        methods, targets = [], []
        if line is not self.nothing:
            parts = REQUEST.split(line, ("method", "target"))
            odd = pc.if_else(parts["target"].is_null(), line, None)
            method, target = pc.extract_regex(odd, WITHOUT_PROTOCOL).flatten()
            methods, targets = [parts["method"], method], [parts["target"], target]
        targets.append(self["target"])
        if self.first(*targets).null_count:
            query = pc.utf8_ltrim(without_blanks(self["query"]), "?")
            path = self.first(self["path"], self["served_path"])
            targets += [joined(path, query, by="?"), path, self["served_target"]]
        target, host = self.first(*targets), self["host"]
        if self.layout.has_absolute_urls:
            host = URL.split(target, ["host"])["host"]
        method = self.first(*methods, self["method"]).fill_null("GET")
        return {"method": method, "target": target, "host": host}
