"""Every format, through the reader alone."""

import bz2
import gzip
import json
import lzma
from compression import zstd
from datetime import timedelta

import log_support as logs
import pytest
from log_support import AT, CASES, WRITERS, Reading, Request, combined, read
from support import FIREFOX, NOW

from datadiet.inputs import lines
from datadiet.inputs.logs import reading
from python_udfs.errors import DietError

R = Request()
LINE = combined(R)
APACHE = r"%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\""
NGINX = '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent'
AGENT = '"$http_referer" "$http_user_agent"'


@pytest.mark.parametrize("key", WRITERS)
def test_each_format_is_found_and_gives_the_same_fields(site, key):
    writer = WRITERS[key]
    requests = [R, Request("2a02:1::5", "/", AT + timedelta(hours=1), referer="-")]
    found = read(site, writer.file(requests))
    assert f"read 1 file as {writer.name}." in found.said
    assert "Line" not in found.said
    assert found.rows == read(site, writer.file(requests), webrequest_format=writer.name).rows
    for row, r in zip(found.rows, requests, strict=True):
        expected = {"peer": r.ip, "requested_at": r.at, "method": "GET", "status": "200"}
        expected |= {"bytes_sent": "512", "user_agent": r.agent, "referer": r.referer}
        expected |= {"host": r.host, "forwarded_for": None} | dict.fromkeys(writer.lacks.split())
        row["host"] = row["host"] and row["host"].removesuffix(":443")
        assert {name: row[name] for name in expected} == expected
        assert row["target"].split(row["host"] or " ")[-1].removeprefix(":443") == r.url


@pytest.mark.parametrize(
    "pasted",
    [
        f'"{APACHE}"',
        f'LogFormat "{APACHE}" combined-proxy',
        f'logformat "{APACHE}" mine',
        f"LogFormat '{APACHE.replace('\\', '')}' mine",
        f'LogFormat "{APACHE.replace("%>s ", "%>s \\\n")}" \\\n  mine',
        f'CustomLog "|/usr/bin/rotatelogs /var/log/a 86400" "{APACHE}" env=!quiet',
        APACHE.replace("%b", "%^FB"),
        APACHE.replace("%t", "%{begin:[%d/%b/%Y:%T %z]}t"),
        APACHE.replace("%h", "%{X-Forwarded-For}i"),
        f"""log_format main '{NGINX} '\n  "\\"$http_referer\\" " '"$http_user_agent" ';""",
        f"# Ours\nlog_format main # it's the default\n '{NGINX} ' # and 'more'\n '{AGENT}'; # end",
        f"'{NGINX} {AGENT}'",
    ],
)
def test_a_format_may_be_pasted_as_the_server_has_it(site, pasted):
    [row] = read(site, [LINE], webrequest_format=pasted).rows
    found = [row[name] for name in ("peer", "requested_at", "user_agent", "forwarded_for")]
    assert found == [R.ip, AT, FIREFOX, None]


START, LOGGED = "$msec $remote_addr $status ", f"{R.seconds}.5 11.0.0.1 200 "


@pytest.mark.parametrize(
    ("text", "logged", "field", "value"),
    [
        ("$host:$server_port$request_uri", "a.org:443/a?b", "target", "/a?b"),
        ('"%m %U%q %H"', '"GET /a b?c HTTP/1.1"', "target", "/a b?c"),
        ("$uri$is_args$args", "/b.html-", "target", "/b.html"),
        ("$uri$is_args$args", "/a?feed=rss-", "target", "/a?feed=rss-"),
        ("$uri?$args", "/a.css?-", "target", "/a.css"),
        ('$uri "$request"', '/index.php "GET /a HTTP/1.1"', "target", "/a"),
        ("$uri $request_uri", "/index.php /a", "target", "/a"),
        ('"%r"', '"GET /my page.html HTTP/1.1"', "target", "/my page.html"),
        ('"%r"', '"GET /a"', "target", "/a"),
        ("%U $server_name $host", "/ _ a.org", "host", "a.org"),
        ("%U %v %{Host}i", "/ main.org a.org", "host", "a.org"),
        ("%U %v %{Host}i", "/ main.org -", "host", "main.org"),
        ("%U $realip_remote_addr", "/ 10.0.0.1", "peer", "11.0.0.1"),
        ("%U %{Purpose}i %{Sec-Purpose}i", "/ prefetch -", "purpose", "prefetch"),
        ("%U 100%% %{User-Agent}i %D", "/ 100% a b 17", "user_agent", "a b"),
        ("%U $http_cf_ipcountry", "/ de", "cdn_country_code", "DE"),
        ("%U $http_cf_ipcountry", "/ T1", "cdn_country_code", None),
        ("%U $proxy_add_x_forwarded_for", "/ 9.9.9.9, 11.0.0.1", "forwarded_for", "9.9.9.9"),
    ],
)
def test_the_right_text_is_taken(site, text, logged, field, value):
    assert read(site, [LOGGED + logged], webrequest_format=START + text).column(field) == [value]


@pytest.mark.parametrize(
    ("text", "logged"),
    [
        ("%{usec}t", f"{R.seconds}999999"),
        ("%{begin:msec}t", f"{R.seconds}001"),
        ("%{end:sec}t.%{usec_frac}t", f"{R.seconds}.000123"),
        ("%{%FT%T%z}t", f"{AT + timedelta(hours=1):%FT%T}+0100"),
        ("[%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t]", f"[{AT:%d/%b/%Y %T}.120 +0000]"),
        ("%{%a, %d %b %Y %H:%M:%S %z}t", f"{AT:%a, %d %b %Y %T} +0000"),
        ("%{%Y-%m-%d}t %{%T}t %{%z}t", f"{AT:%F %T} -0000"),
        ("$time_iso8601", f"{AT - timedelta(hours=5):%FT%T}-05:00"),
    ],
)
def test_apaches_times(site, text, logged):
    found = read(site, [f"2a02:1::5:80 {logged} / 200"], webrequest_format=f"%a:%p {text} %U %>s")
    assert (found.column("requested_at"), found.column("peer")) == ([AT], ["2a02:1::5"])


def test_an_unquoted_nginx_format(site):
    text = "log_format bare $remote_addr|${msec}|$request_uri|$status;"
    found = read(site, [f"11.0.0.1|{R.seconds}.1|/a|200"], webrequest_format=text)
    assert (found.column("requested_at"), found.column("target")) == ([AT], ["/a"])


def test_nginx_json_as_a_format_string(site):
    text = """log_format j escape=json '{"t":"$time_iso8601", "who":{"ip":"$remote_addr"},'
        '"what":"$request_method $uri$is_args$args","code":$status,"ms":$upstream_time,'
        '"ua":"$http_user_agent"}';"""
    entry = {"ua": 'a "b" é', "t": f"{AT:%FT%T}+00:00", "who": {"ip": R.ip}, "code": 200}
    no_json = (
        f'{{"t":"{entry["t"]}", "who":{{"ip":"{R.ip}"}},"what":"GET /b","code":200,"ms":,"ua":""}}'
    )
    found = read(site, [json.dumps(entry | {"what": "GET /a b-"}), no_json], webrequest_format=text)
    assert [(row["peer"], row["target"], row["user_agent"]) for row in found.rows] == [
        (R.ip, "/a b-", 'a "b" é'),
        (R.ip, "/b", ""),
    ]


@pytest.mark.parametrize(
    ("logged", "peer", "forwarded_for"),
    [
        (f'{LINE} "10.0.1.1:8080" "11.0.0.2"', R.ip, "11.0.0.2"),
        (f'{LINE} "junk, 2a02:1::5"', R.ip, "junk, 2a02:1::5"),
        (f'{LINE} "-" "127.0.0.1:9000" "10:00:01"', R.ip, None),
        (f"9.9.9.9, {LINE}", R.ip, f"9.9.9.9, {R.ip}"),
    ],
)
def test_forwarding_in_a_combined_log(site, logged, peer, forwarded_for):
    [row] = read(site, [logged]).rows
    assert (row["peer"], row["forwarded_for"]) == (peer, forwarded_for)


def test_a_forwarded_address_in_the_clients_place_may_be_declared(site):
    text = APACHE.replace("%h", "%{X-Forwarded-For}i")
    found = read(site, [LINE], webrequest_format=text, trusted_proxies=1)
    assert found.column("forwarded_for") == [R.ip]


@pytest.mark.parametrize(
    "ts",
    [R.seconds * 1000 + 0.5, R.seconds * 10**9, R.clf, f"{AT:%FT%T}.000Z", f"{AT:%FT%T}+00:00"],
)
def test_caddys_times(site, ts):
    assert read(site, [logs.caddy(R, ts=ts)]).column("requested_at") == [AT]


def test_local_time_stops_the_run_until_its_zone_is_set(site):
    wall = [logs.caddy(R, ts=f"{AT + timedelta(hours=9):%Y/%m/%d %T}")]
    with pytest.raises(DietError, match=r"access.log has times without.*time_local.*log_time_zone"):
        read(site, wall)
    assert read(site, wall, log_time_zone="Asia/Tokyo").column("requested_at") == [AT]
    with pytest.raises(DietError, match="without a UTC offset"):
        read(site, [f"{R.ip} {AT:%F %T} / 200"], webrequest_format="%h %{%F %T}t %U %s")
    with pytest.raises(DietError, match="log_time_zone must be a time zone"):
        read(site, wall, log_time_zone="Tokyo")


def test_haproxys_time_has_a_zone_only_by_syslog_or_setting(site):
    local = logs.haproxy(Request(at=AT + timedelta(hours=9)))
    assert "read as UTC. Set log_time_zone" in read(site, [local]).said
    for found in (
        read(site, [local], log_time_zone="Asia/Tokyo"),
        read(site, [f"{AT + timedelta(hours=9):%FT%T}.7+09:00 lb haproxy[7]: {local}"]),
    ):
        assert found.column("requested_at") == [AT]
        assert "log_time_zone" not in found.said


@pytest.mark.parametrize(
    ("request_line", "other"),
    [
        (logs.caddy(R), '{"level":"info","ts":1.5,"msg":"using provided configuration"}'),
        (logs.caddy(R), logs.caddy(R, logger="http.log.error", msg="dial tcp: refused")),
        (logs.caddy_console(R), "2027/01/01 10:00:00.000\tINFO\tserving initial configuration"),
        (logs.traefik_json(R), '{"level":"info","message":"Starting provider"}'),
        (logs.haproxy(R), "[NOTICE]   (1) : New worker (8) forked"),
        (logs.cloudflare(R), logs.cloudflare(R, ClientRequestSource="edgeWorkerFetch")),
        (logs.fastly(R), logs.fastly(R, fastly_is_edge=False)),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("leading", [1, 2000])
def test_lines_that_are_no_readers_requests_are_skipped(site, request_line, other, leading):
    found = read(site, [*[other] * leading, *[request_line] * 3, other])
    assert found.column("peer") == [R.ip] * 3


def test_cdns_countries(site):
    names = [
        "united states",
        "netherlands",
        "russian federation",
        "iran (islamic republic of)",
        "**",
    ]
    found = read(site, [logs.fastly(R, geo_country=name) for name in names])
    assert found.column("cdn_country_code") == ["US", "NL", "RU", "IR", None]
    found = read(site, [logs.cloudflare(R, ClientCountry=code) for code in ("gb", "xx")])
    assert found.column("cdn_country_code") == ["GB", None]


def test_older_cloudfront_logs_escape_twice(site):
    twice = WRITERS["cloudfront"].file([R]).replace(b"%20", b"%2520")
    assert read(site, twice).column("user_agent") == [FIREFOX]


def test_the_fields_of_a_w3c_log_may_change(site, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_BYTES", 100)
    later = ["#Fields: c-ip date time cs-uri sc-status cs(User-Agent)"]
    later += [f'11.0.0.2 {AT:%F %T} /b?c 404 "a b"'] * 3
    found = read(site, [*logs.IIS_HEADER, logs.iis(R), *later])
    assert [(row["peer"], row["target"], row["user_agent"]) for row in found.rows] == [
        (R.ip, R.url, FIREFOX),
        *[("11.0.0.2", "/b?c", "a b")] * 3,
    ]
    assert "does not log the client's address" in read(site, ["#Fields: date time"]).unreadable


def test_a_format_may_change_inside_a_file(site):
    found = read(site, [*[LINE] * 30, *[logs.caddy(R)] * 3, *[f"a.org {LINE}"] * 4])
    assert sorted(map(str, found.column("host"))) == ["None"] * 30 + ["a.org"] * 4 + [R.host] * 3


def test_a_line_that_is_cut_after_its_size_is_not_a_common_one(site):
    assert read(site, [LINE, LINE, logs.common(R)]).column("peer") == [R.ip, R.ip, None]


def test_two_formats_that_differ_on_a_file_stop_the_run(site):
    both = [LINE.replace(f"{R.ip} - -", "intranet desk7 - bob")]
    with pytest.raises(DietError, match=r"access.log fits both combined and vhost_combined"):
        read(site, both)
    assert read(site, both, webrequest_format="vhost_combined").column("peer") == ["desk7"]


def test_a_front_controller_stops_the_run(site):
    served = [f"{LOGGED}{path}" for path in ("/index.php", "/a.css") * 20]
    with pytest.raises(DietError, match=r"after rewrites.*Log \$request_uri"):
        read(site, served, webrequest_format=f"{START}$uri")
    assert len(read(site, served, webrequest_format=f"{START}$request_uri").rows) == 40
    assert (
        len(read(site, [*served, *[f"{LOGGED}/a"] * 9], webrequest_format=f"{START}%U").rows) == 49
    )


@pytest.mark.parametrize(
    ("good", "bad", "why"),
    [
        (LINE, LINE.replace(" 200 ", " secret "), "does not fit combined at $status"),
        (LINE, LINE[:-9] + "secret", "does not fit combined at $http_user_agent"),
        (LINE, f"{LINE}secret", "does not fit combined after its last field"),
        (LINE, LINE.replace(R.ip, "11.0.0.300"), "has no usable client address"),
        (LINE, LINE.replace(R.clf[:6], "31/Feb"), "has a time that cannot be read"),
        (
            LINE,
            combined(Request(at=NOW + timedelta(2))),
            "is dated before 1990, or over a day ahead",
        ),
        (logs.caddy(R), '{"secret": ', "is not a JSON object"),
        (logs.caddy(R), logs.caddy(R, ts=None), "lacks the time"),
        (logs.alb(R), logs.alb(R).replace(R.iso, "secret"), "does not fit alb at $time_iso8601"),
    ],
    ids=range(9),
)
def test_a_line_that_does_not_fit_is_explained(site, monkeypatch, good, bad, why):
    monkeypatch.setattr(lines, "PIECE_BYTES", 1000)
    monkeypatch.setattr(reading, "BATCH_BYTES", 500)
    found = read(site, [*[f"{good}\r", ""] * 15, bad, good, bad])
    assert f"Line 31 {why}." in found.said
    assert "secret" not in found.said


def test_odd_lines(site):
    found = Reading(CASES / "odd_lines.log")
    assert found.column("target").count("/my page.html") == 12
    assert found.column("requested_at").count(None) == 1
    assert "Line 97 does not fit" in found.said


@pytest.mark.parametrize("library", [gzip, zstd, lzma, bz2])
def test_compressions(site, library):
    packed = library.compress(f"{LINE}\n".encode() * 2000)
    assert read(site, packed * 2).column("peer") == [R.ip] * 4000
    cut = read(site, (packed * 2)[:-9])
    assert "access.log is a damaged or unfinished compressed file" in cut.unreadable


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"PK\x03\x04", "zip archive"), (LINE.encode("utf-16"), "UTF-16"), (b"PAR1", "damaged")],
)
def test_a_file_that_is_no_text_is_named(site, content, cause):
    assert cause in read(site, content).unreadable


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_line_of_18_megabytes_harms_only_itself(site, pack):
    found = read(site, pack(f'{LINE}\n{LINE[:-1]}{"x" * (18 << 20)}"\n{LINE}\n'.encode()))
    assert found.column("peer") == [R.ip, None, R.ip]
    assert "Line 2 does not fit" in found.said


def test_small_files_are_parsed_together(site, monkeypatch):
    sizes, parse = [], reading.parse
    monkeypatch.setattr(reading, "parse", lambda w, b: sizes.append(len(b.rows)) or parse(w, b))
    for number in range(200):
        writer = WRITERS["cloudfront" if number % 2 else "cloudflare"]
        site.write(gzip.compress(writer.file([Request(f"11.0.0.{number}")])), f"{number:03}.gz")
    found = Reading(site.logs)
    assert sizes == [100, 100]
    assert all(row["peer"] == f"11.0.0.{row['source_id']}" for row in found.rows)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("$remote_addr $status", "does not log the time, the request"),
        ("%h %{%T %z}t %r %s", "with its date"),
        ("%h %{%G %V}t %r %s", "%G, which is not read"),
        ("combind", "must be auto, combined"),
    ],
)
def test_a_format_that_cannot_work_is_refused(site, text, cause):
    with pytest.raises(DietError, match=cause):
        read(site, [LINE], webrequest_format=text)
