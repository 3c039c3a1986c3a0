"""The named formats, as data. `logs/layout.py` says what each entry means."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from datadiet.inputs.logs import fields, format_strings, w3c
from datadiet.inputs.logs.format_strings import ADDRESS_LIST, REST, SPELLINGS, pattern_of
from datadiet.inputs.logs.layout import NEEDED, Layout
from python_udfs.errors import DietError

AUTO, REFINED = "auto", "wikimedia_parquet"
COMMON = '$remote_addr $ident $remote_user [$time_local] "$request" $status $body_bytes_sent'
COMBINED = f'{COMMON} "$http_referer" "$http_user_agent"'
HEADERS = ("user_agent", "referer")
SHAPES = {"$remote_addr": ADDRESS_LIST, "$host": "[^ ,]*", "$json": ".*"}


def text(
    name: str, template: str, shapes: Mapping[str, str] = {}, rest: str = "", **facts: Any
) -> Layout:
    pattern = pattern_of(template, SHAPES | dict(shapes), replace(REST, shape=rest or REST.shape))
    return Layout(name, facts.pop("spellings", SPELLINGS), pattern, **facts)


# Of extra fields at a line's end, a quoted list of addresses is X-Forwarded-For, as nginx ships
# it. It ends in one without a port, which `$upstream_addr` would have.
HOPS = (
    r'^(?: .*?)?? "(?P<hops>(?:[^"]*, ?)?(?:\d+\.\d+\.\d+\.\d+|unknown'
    r'|\[?(?:[\da-fA-F:]*::[\da-fA-F:.]*|(?:[\da-fA-F]+:){7}[\da-fA-F]+)\]?))"'
)
FORWARDING: dict[str, Any] = {
    "spellings": SPELLINGS | {"forwarded_for": REST.name},
    "decoders": {"forwarded_for": functools.partial(fields.extracted, HOPS)},
}
# A `common` line has no more quotes, so that a combined one is not read as having no agent.
NGINX_AND_APACHE = [
    text("combined", COMBINED, **FORWARDING),
    text("vhost_combined", f"$host {COMBINED}", **FORWARDING),
    text("common", COMMON, rest='(?: [^"]*)?'),
]

# nginx has no JSON format of its own. Most are written with the variables' names as keys.
OTHER_KEYS = {
    "client": "remote_ip client_ip",
    "forwarded_for": "x_forwarded_for",
    "time": "time timestamp @timestamp",
    "method": "method",
    "status": "response",
    "bytes_sent": "bytes",
    "user_agent": "user_agent agent",
    "referer": "http_referrer referer referrer",
}
NGINX_JSON = Layout(
    "nginx_json",
    {
        name: " ".join([one[1:] for one in all_.split() if one[0] == "$"])
        + f" {OTHER_KEYS.get(name, '')}"
        for name, all_ in SPELLINGS.items()
    },
    is_json=True,
)

# Caddy and Traefik write their own messages to the same place as their requests.
REQUESTS_ONLY = {"msg": "^(handled request|NOP|)$"}
CADDY = Layout(
    "caddy",
    {
        "client": "request/client_ip request/remote_ip request/remote_addr",
        "forwarded_for": "request/headers/X-Forwarded-For",
        "time": "ts",
        "method": "request/method",
        "host": "request/host",
        "target": "request/uri",
        "status": "status",
        "bytes_sent": "size",
        "content_type": "resp_headers/Content-Type/0",
        "user_agent": "request/headers/User-Agent/0",
        "referer": "request/headers/Referer/0",
        "accept_language": "request/headers/Accept-Language/0",
        "purpose": "request/headers/Sec-Purpose/0 request/headers/Purpose/0"
        " request/headers/X-Moz/0",
        "range_header": "request/headers/Range/0",
        "country": "request/headers/Cf-Ipcountry/0 request/headers/Cloudfront-Viewer-Country/0",
        "x_analytics": "x_analytics resp_headers/X-Analytics/0",
    },
    is_json=True,
    only=REQUESTS_ONLY | {"logger": r"^http\.log\.access"},
    decoders={"forwarded_for": fields.list_items},
    omitted=HEADERS,
)
CADDY_CONSOLE = replace(
    CADDY,
    spellings={**CADDY.spellings, "time": "$ts"},
    pattern=pattern_of(
        "$ts\t$level\t$logger$msg$json",
        {"$ts": r"\d[^\t]*", "$level": r"(?:\x1b\[\d+m)?[a-zA-Z]+(?:\x1b\[0m)?"}
        | {"$logger": r"[^\t]*", "$msg": "[^{]*", "$json": ".*"},
    ),
    only={"$logger": r"^http\.log\.access"},
    # Until it has read its configuration, Caddy writes JSON.
    messages=r'^\{"level":"\w+","ts":[\d.]+,"msg":',
    zone="guessed",
)

TRAEFIK_HEADERS = "Set accessLog.fields.headers.names.User-Agent to keep, and Referer likewise."
TRAEFIK = [
    text(
        "traefik",
        f"{COMBINED} $count $router_and_server",
        {"$count": r"\d+", "$router_and_server": r'(?:"|- ).* \d+ms'},
        optional=HEADERS,
        messages=r'^time="|^(\x1b\[\d+m)?\d{4}-\S+ (\x1b\[\d+m)*(TRC|DBG|INF|WRN|ERR)',
        narrows="combined",
        how_to_log_agent=TRAEFIK_HEADERS,
    ),
    Layout(
        "traefik",
        {
            "client": "ClientHost",
            "time": "StartUTC StartLocal",
            "method": "RequestMethod",
            "host": "RequestHost",
            "target": "RequestPath",
            "status": "DownstreamStatus",
            "bytes_sent": "DownstreamContentSize",
            "content_type": "downstream_Content-Type",
            "user_agent": "request_User-Agent",
            "referer": "request_Referer",
            "accept_language": "request_Accept-Language",
            "purpose": "request_Sec-Purpose request_Purpose",
            "range_header": "request_Range",
            "country": "request_Cf-Ipcountry",
        },
        is_json=True,
        only=REQUESTS_ONLY | {"message": "^$"},
        optional=HEADERS,
        how_to_log_agent=TRAEFIK_HEADERS,
    ),
]

HTTPLOG = (
    "$remote_addr:$client_port [$accept_date] $frontend $backend $timers $status $bytes_sent"
    ' $request_cookie $response_cookie $state $connections $queues $captures"$request"'
)
HTTPLOG_SHAPES = {
    "$remote_addr": r"[\w.:\[\]-]*",
    "$timers": r"[\d/+-]+",
    "$status": r"-?\d+",
    "$captures": r"(?:\{[^}]*\} )*",
    "$priority": r"(?:<\d+>(?:1 )?)?",
    "$time_iso8601": r"(?:\d{4}-[\d-]+T[\d:.]+(?:Z|[+-][\d:]+))?",
    "$syslog": r".*?(?:\]:|haproxy:| - -)",
}
HAPROXY_FACTS: dict[str, Any] = {
    # A syslog's time has an offset, which HAProxy's own has not.
    "spellings": SPELLINGS | {"time": "$time_iso8601 $time_local $accept_date"},
    "decoders": dict.fromkeys(HEADERS, fields.unescape_capture),
    "messages": r"\[(NOTICE|WARNING|ALERT)\]|(Proxy|Server|backend) \S+ (started|stopped|is|has)"
    r"|SSL handshake failure",
    "zone": "guessed",
    "how_to_log_agent": "Add `capture request header User-Agent len 512` to the frontend.",
}
HAPROXY = [
    text("haproxy", prefix + HTTPLOG, HTTPLOG_SHAPES, **HAPROXY_FACTS)
    for prefix in ("", "$priority$time_iso8601$syslog ")
] + [
    text(
        "haproxy",
        f'{COMMON} "" "" $client_port $ms "$frontend"',
        narrows="combined",
        **HAPROXY_FACTS,
    )
]

ELB = (
    "$time_iso8601 $elb $remote_addr:$client_port $target $request_time $target_time $response_time"
    ' $status $target_status $received_bytes $bytes_sent "$request" "$http_user_agent"'
)
ELB_SHAPES = {
    "$type": "https?|h2|grpcs|wss?",
    "$remote_addr": r"[\w.:\[\]-]*",
    "$time_iso8601": r"[\d-]+T[\d:.]+Z",
}
ALB = [text("alb", kind + ELB, ELB_SHAPES, has_absolute_urls=True) for kind in ("$type ", "")]

CLOUDFRONT_JSON = replace(w3c.CLOUDFRONT, is_json=True, messages="")

CLOUDFLARE = Layout(
    "cloudflare",
    {
        "client": "ClientIP",
        "time": "EdgeStartTimestamp EdgeEndTimestamp",
        "method": "ClientRequestMethod",
        "host": "ClientRequestHost",
        "target": "ClientRequestURI ClientRequestPath",
        "status": "EdgeResponseStatus",
        "bytes_sent": "EdgeResponseBodyBytes EdgeResponseBytes",
        "content_type": "EdgeResponseContentType",
        "user_agent": "ClientRequestUserAgent",
        "referer": "ClientRequestReferer",
        "accept_language": "RequestHeaders/accept-language",
        "purpose": "RequestHeaders/sec-purpose",
        "range_header": "RequestHeaders/range",
        "country": "ClientCountry",
    },
    is_json=True,
    only={"ClientRequestSource": "^eyeball$", "WorkerSubrequest": "^false$"},
    zone="utc",
    how_to_log_agent="Add ClientRequestUserAgent to the Logpush job's fields.",
)

FASTLY_JSON = Layout(
    "fastly",
    {
        "client": "client_ip",
        "time": "timestamp",
        "method": "request_method",
        "host": "host",
        "target": "url",
        "status": "response_status",
        "bytes_sent": "response_body_size",
        "content_type": "response_content_type",
        "user_agent": "request_user_agent",
        "referer": "request_referer",
        "country": "geo_country_code geo_country",
    },
    is_json=True,
    only={"fastly_is_edge": "^true$"},
    decoders=dict.fromkeys(HEADERS, fields.without_null),
    zone="utc",
)
CLASSIC = "<$priority>$sent_at $cache $endpoint[$process]: "
FASTLY = [
    FASTLY_JSON,
    replace(FASTLY_JSON, pattern=pattern_of(f"{CLASSIC}$json", SHAPES)),
    text("fastly", CLASSIC + COMBINED, decoders=FASTLY_JSON.decoders),
    text("fastly", CLASSIC + COMMON, rest='(?: [^"]*)?'),
]

GOOGLE_CLOUD = Layout(
    "google_cloud",
    {
        "client": "httpRequest/remoteIp",
        "time": "timestamp",
        "method": "httpRequest/requestMethod",
        "target": "httpRequest/requestUrl",
        "status": "httpRequest/status",
        "bytes_sent": "httpRequest/responseSize",
        "user_agent": "httpRequest/userAgent",
        "referer": "httpRequest/referer",
    },
    is_json=True,
    omitted=HEADERS,
    has_absolute_urls=True,
)

WIKIMEDIA_JSON = Layout(
    "wikimedia_json",
    {
        "client": "ip",
        "forwarded_for": "x_forwarded_for",
        "time": "dt",
        "method": "http_method",
        "host": "uri_host",
        "path": "uri_path",
        "query": "uri_query",
        "status": "http_status",
        "bytes_sent": "response_size",
        "range_header": "range",
        **{name: name for name in (*HEADERS, "content_type", "accept_language", "x_analytics")},
    },
    is_json=True,
    omitted=("user_agent",),
    zone="utc",
    identity=("hostname", "sequence", "dt", "ip", "uri_path"),
)

LAYOUTS = [
    *NGINX_AND_APACHE,
    *(CADDY, CADDY_CONSOLE, *TRAEFIK, *HAPROXY, *ALB, CLOUDFLARE, *FASTLY, GOOGLE_CLOUD),
    *(w3c.delimited(w3c.CLOUDFRONT_HEADER, "\t", False, True), CLOUDFRONT_JSON),
    *(WIKIMEDIA_JSON, NGINX_JSON),
]
NAMES = [AUTO, *dict.fromkeys(layout.name for layout in LAYOUTS), w3c.W3C.name, REFINED]


@functools.cache
def layouts_of(setting: str) -> list[Layout]:
    """Those that a file may have under a `webrequest_format`, unless a header names its own."""
    if setting == w3c.W3C.name:
        return [w3c.delimited(w3c.HEADER, " ", False, False)]
    if setting in NAMES:
        return [layout for layout in LAYOUTS if setting in (AUTO, layout.name)]
    return format_strings.layouts_of(setting)


def check_format(setting: str) -> bool:
    if setting in NAMES:
        return True
    if not format_strings.VARIABLE.search(format_strings.unwrap(setting)):
        known = ", ".join(NAMES)
        raise DietError(f"webrequest_format must be {known} or a format string, not {setting!r}.")
    layout = layouts_of(setting)[0]
    if missing := [need for need, any_of in NEEDED.items() if not layout.sources.keys() & any_of]:
        raise DietError(f"webrequest_format does not log {', '.join(missing)}.")
    format_strings.check_strptime(layout.strptime)
    return True
