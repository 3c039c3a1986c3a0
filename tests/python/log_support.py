"""One request as every format logs it, and the readers without dbt round them."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq
from support import DAY, FIREFOX

from datadiet.inputs import settings as rules
from datadiet.inputs.files import Ledger, list_files
from datadiet.inputs.logs.w3c import CLOUDFRONT_HEADER
from datadiet.inputs.webrequests import WebrequestReader
from datadiet.store.home import Home

CASES = Path(__file__).with_name("cases")
AT = DAY + timedelta(hours=10, seconds=7)


@dataclass(frozen=True)
class Request:
    ip: str = "11.0.0.1"
    url: str = "/caf%C3%A9?a=1&b=2"
    at: datetime = AT
    host: str = "example.org"
    agent: str = FIREFOX
    referer: str = "https://example.com/a%20b"

    @property
    def path(self):
        return self.url.partition("?")[0]

    @property
    def query(self):
        return self.url.partition("?")[2] or "-"

    @property
    def seconds(self):
        return int(self.at.replace(tzinfo=UTC).timestamp())

    @property
    def iso(self):
        return f"{self.at:%FT%T}.123456Z"

    @property
    def clf(self):
        return f"{self.at + timedelta(hours=2):%d/%b/%Y:%T} +0200"


def common(r):
    return f'{r.ip} - - [{r.clf}] "GET {r.url} HTTP/1.1" 200 512'


def combined(r):
    return f'{common(r)} "{r.referer}" "{r.agent}"'


def caddy(r, **changes):
    request = {"remote_ip": r.ip, "method": "GET", "host": r.host, "uri": r.url}
    request["headers"] = {"User-Agent": [r.agent], "Referer": [r.referer]}
    entry = {"level": "info", "ts": r.seconds + 0.25, "logger": "http.log.access.log0"}
    entry |= {"msg": "handled request", "request": request, "size": 512, "status": 200}
    return json.dumps(entry | changes)


def caddy_console(r):
    entry = {k: v for k, v in json.loads(caddy(r)).items() if k in ("request", "size", "status")}
    start = f"{r.at:%Y/%m/%d %T}.250\t\x1b[34mINFO\x1b[0m\thttp.log.access.log0\thandled request"
    return f"{start}\t{json.dumps(entry)}"


def cloudfront_values(r):
    values = dict.fromkeys(CLOUDFRONT_HEADER.split()[1:], "-")
    values |= {"date": f"{r.at:%F}", "time": f"{r.at:%T}", "c-ip": r.ip, "cs-method": "GET"}
    values |= {"cs(Host)": "d1.cloudfront.net", "x-host-header": r.host, "sc-status": "200"}
    values |= {"sc-bytes": "512", "x-forwarded-for": "9.9.9.9"}
    escaped = {"cs-uri-stem": r.path, "cs-uri-query": r.query}
    escaped |= {"cs(Referer)": r.referer, "cs(User-Agent)": r.agent}
    return values | {name: quote(value, "/:;()=&,") for name, value in escaped.items()}


def cloudfront_parquet(requests):
    rows = [cloudfront_values(r) for r in requests]
    table = pa.Table.from_pylist(rows)
    names = [n.replace("-", "_").replace("(", "_").rstrip(")") for n in table.column_names]
    sink = pa.BufferOutputStream()
    pq.write_table(table.rename_columns(names), sink)
    return sink.getvalue().to_pybytes()


def cloudflare(r, **changes):
    entry = {"ClientIP": r.ip, "ClientRequestHost": r.host, "ClientRequestMethod": "GET"}
    entry |= {"ClientRequestURI": r.url, "EdgeStartTimestamp": r.seconds * 10**9}
    entry |= {"EdgeResponseStatus": 200, "EdgeResponseBytes": 512}
    entry |= {"ClientRequestUserAgent": r.agent, "ClientRequestReferer": r.referer}
    return json.dumps(entry | changes)


def fastly(r, **changes):
    entry = {"timestamp": f"{r.at:%FT%T}+0000", "client_ip": r.ip, "host": r.host, "url": r.url}
    entry |= {"request_method": "GET", "request_referer": r.referer, "request_user_agent": r.agent}
    entry |= {"response_status": 200, "response_body_size": 512, "fastly_is_edge": True}
    return json.dumps(entry | changes)


def google_cloud(r):
    request = {"requestMethod": "GET", "requestUrl": f"https://{r.host}{r.url}", "status": 200}
    request |= {"responseSize": "512", "userAgent": r.agent, "remoteIp": r.ip, "referer": r.referer}
    return json.dumps({"insertId": f"{r.ip}{r.url}", "httpRequest": request, "timestamp": r.iso})


def traefik_json(r):
    entry = {"ClientHost": r.ip, "StartUTC": f"{r.at:%FT%T}.123456789Z", "RequestMethod": "GET"}
    entry |= {"RequestHost": r.host, "RequestPath": r.url, "DownstreamStatus": 200, "msg": ""}
    entry |= {"DownstreamContentSize": 512, "request_User-Agent": r.agent}
    return json.dumps(entry | {"request_Referer": r.referer}).replace("&", "\\u0026")


def haproxy(r):
    return (
        f"{r.ip}:5123 [{r.at:%d/%b/%Y:%T}.726] web~ app/one 0/0/1/0/2 200 512 - - ---- 6/6/0/0/0 "
        f'0/0 {{{r.host}|{r.agent}|{r.referer}}} "GET {r.url} HTTP/1.1"'
    )


def alb(r):
    return (
        f"h2 {r.iso} app/lb/50dc {r.ip}:2817 10.0.0.1:80 0.000 0.001 0.000 200 502 34 512 "
        f'"GET https://{r.host}:443{r.url} HTTP/2.0" "{r.agent}" - - arn "Root=1" "tls.example" "-"'
    )


def iis(r):
    agent = r.agent.replace(" ", "+")
    return f"{r.at:%F %T} GET {r.path} {r.query} {r.ip} {agent} {r.referer} {r.host} 200 512"


def nginx_json(r):
    entry = {"time_local": r.clf, "remote_addr": r.ip, "request": f"GET {r.url} HTTP/1.1"}
    entry |= {"status": "200", "body_bytes_sent": "512", "host": r.host}
    return json.dumps(entry | {"http_referer": r.referer, "http_user_agent": r.agent})


def wikimedia_json(r):
    entry = {"dt": f"{r.at:%FT%T}Z", "ip": r.ip, "http_method": "GET", "http_status": "200"}
    entry |= {"uri_host": r.host, "uri_path": r.path, "uri_query": r.url.removeprefix(r.path)}
    return json.dumps(entry | {"user_agent": r.agent, "referer": r.referer, "response_size": 512})


@dataclass(frozen=True)
class Writer:
    name: str
    line: object
    lacks: str = ""
    header: list = field(default_factory=list)

    def file(self, requests):
        if not self.line:
            return cloudfront_parquet(requests)
        return "".join(f"{one}\n" for one in [*self.header, *map(self.line, requests)]).encode()


def cloudfront(r):
    return "\t".join(cloudfront_values(r).values())


CLASSIC = "<134>2027-01-01T10:00:00Z cache-fra1 logs[311]: "
IIS_HEADER = [
    "#Software: Microsoft Internet Information Services 10.0",
    "#Fields: date time cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) cs(Referer) cs-host "
    "sc-status sc-bytes",
]
WRITERS = {
    "combined": Writer("combined", combined, "host"),
    "common": Writer("common", common, "host user_agent referer"),
    "vhost": Writer("vhost_combined", lambda r: f"{r.host} {combined(r)}"),
    "nginx_json": Writer("nginx_json", nginx_json),
    "caddy": Writer("caddy", caddy),
    "caddy_console": Writer("caddy", caddy_console),
    "cloudfront": Writer(
        "cloudfront", cloudfront, header=["#Version: 1.0", " ".join(CLOUDFRONT_HEADER.split())]
    ),
    "cloudfront_plain": Writer("cloudfront", cloudfront),
    "cloudfront_json": Writer("cloudfront", lambda r: json.dumps(cloudfront_values(r))),
    "cloudfront_parquet": Writer("cloudfront", None),
    "cloudflare": Writer("cloudflare", cloudflare),
    "alb": Writer("alb", alb, "referer"),
    "fastly": Writer("fastly", fastly),
    "fastly_classic": Writer("fastly", lambda r: CLASSIC + fastly(r)),
    "fastly_combined": Writer("fastly", lambda r: CLASSIC + combined(r), "host"),
    "google_cloud": Writer("google_cloud", google_cloud),
    "traefik": Writer(
        "traefik", lambda r: f'{combined(r)} 7 "a@file" "http://10.0.0.1" 2ms', "host"
    ),
    "traefik_json": Writer("traefik", traefik_json),
    "haproxy": Writer("haproxy", haproxy),
    "haproxy_syslog": Writer("haproxy", lambda r: f"Jan  1 10:00:00 lb haproxy[7]: {haproxy(r)}"),
    "iis": Writer("w3c", iis, header=IIS_HEADER),
    "wikimedia_json": Writer("wikimedia_json", wikimedia_json),
}


class InProcess:
    """As much of an engine as a reader of text needs."""

    def read_batches(self, pieces, read, schema):
        batches = [batch for piece in pieces for batch in read(piece)]
        rows = pa.Table.from_batches(batches, schema)
        rows.validate(full=True)
        return rows.to_pylist()

    def no_rows(self, schema):
        return []


class Reading:
    """The rows that a reader gives for a path, and what it says of them."""

    def __init__(self, path, kind=WebrequestReader, **settings):
        settings = rules.check({"webrequest_format": "auto"} | settings)
        self.reader = kind(settings, Ledger(Home()), datetime.now(UTC))
        self.files = list_files("webrequest_path", str(path))
        tables = self.reader.open(InProcess(), self.files)
        self.rows = [row for rows in tables.values() for row in rows]
        self.unreadable = "\n".join(why for why, _ in self.reader.unreadable().values())
        self.said = "\n".join([*self.reader.notes, *map(self.reader.first_misfit, self.files)])

    def column(self, name):
        return [row[name] for row in self.rows]


def read(site, lines, **settings):
    content = lines if isinstance(lines, bytes) else [f"{one}\n" for one in lines]
    return Reading(site.write(content), **settings)
