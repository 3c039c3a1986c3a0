"""Logs as real servers write them, set up as docs/inputs.md says."""

import http.client
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import pytest
from log_support import Reading
from s3_support import free_ports
from support import FIREFOX

AGENT = f"{FIREFOX} a|b"
REFERER = "https://example.com/from"
TARGETS = ["/a.html", "/caf%C3%A9?a=1&b=2"]


@contextmanager
def serving(site, port, program, *arguments):
    """Start a server in a zone that is not UTC, and ask it for `TARGETS`."""
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    places = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(site.folder))
    with (site.logs / "out.log").open("ab") as out:
        server = subprocess.Popen(
            [program, *arguments],
            cwd=site.folder,
            env=os.environ | places | {"TZ": "Asia/Tokyo"},
            stdout=out,
            stderr=out,
        )
    try:
        for target in TARGETS:
            deadline = time.monotonic() + 60
            while ask(port, target) != 200:
                assert server.poll() is None, (site.logs / "out.log").read_text()
                assert time.monotonic() < deadline
                time.sleep(0.1)
        yield
    finally:
        server.terminate()
        server.wait()


def ask(port, target):
    with suppress(ConnectionError, socket.timeout):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
        headers = {"Host": "example.org", "User-Agent": AGENT, "Referer": REFERER}
        connection.request("GET", target, headers=headers | {"Connection": "close"})
        with connection.getresponse() as response:
            response.read()
            return response.status


def served(path, **settings):
    """The reading, once the server has logged the last request."""
    deadline = time.monotonic() + 30
    while b"a=1" not in path.read_bytes():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    found = Reading(path, **settings)
    assert " Line " not in found.said, path.read_text()
    found.rows = [row for row in found.rows if row["status"] == "200"]
    now = datetime.now(UTC).replace(tzinfo=None)
    assert all(abs(at - now) < timedelta(minutes=10) for at in found.column("requested_at"))
    assert found.column("peer") == ["127.0.0.1"] * 2
    return found


def check_headers(found, has_headers):
    assert found.column("target") == TARGETS
    assert found.column("user_agent") == [AGENT if has_headers else None] * 2
    assert found.column("referer") == [REFERER if has_headers else None] * 2
    assert ("has no user agents" in found.said) != has_headers


@pytest.mark.parametrize("has_headers", [False, True])
@pytest.mark.parametrize("log_format", ["common", "json"])
def test_traefik(site, log_format, has_headers):
    [port] = free_ports(1)
    (site.folder / "routes.yml").write_text(
        "http: {routers: {all: {rule: 'PathPrefix(`/`)', service: ping@internal}}}"
    )
    kept = [f"--accessLog.fields.headers.names.{name}=keep" for name in ("User-Agent", "Referer")]
    with serving(
        site,
        port,
        "traefik",
        f"--entryPoints.web.address=127.0.0.1:{port}",
        *("--global.checkNewVersion=false", "--global.sendAnonymousUsage=false"),
        *("--providers.file.filename=routes.yml", "--ping.manualRouting=true"),
        *("--ping.entryPoint=web", "--log.level=WARN", f"--log.format={log_format}"),
        *("--accessLog.addInternals=true", f"--accessLog.format={log_format}"),
        *kept * has_headers,
    ):
        found = served(site.logs / "out.log")
    assert "1 file as traefik" in found.said
    check_headers(found, has_headers)


@pytest.mark.parametrize("has_headers", [False, True])
@pytest.mark.parametrize("log_format", ["raw", "rfc3164", "rfc5424"])
def test_haproxy(site, log_format, has_headers):
    [port] = free_ports(1)
    captures = "".join(
        f"  capture request header {name} len 512\n" for name in ("Host", "User-Agent", "Referer")
    )
    (site.folder / "haproxy.cfg").write_text(
        f"frontend web\n  mode http\n  option httplog\n  log stdout format {log_format} local0\n"
        f"  timeout client 5s\n  bind 127.0.0.1:{port}\n{captures * has_headers}"
        "  http-request return status 200 content-type text/html string hello\n"
    )
    with serving(site, port, "haproxy", "-db", "-f", "haproxy.cfg"):
        zone = {} if log_format == "rfc5424" else {"log_time_zone": "Asia/Tokyo"}
        found = served(site.logs / "out.log", **zone)
    assert "1 file as haproxy" in found.said
    assert found.column("host") == ["example.org" if has_headers else None] * 2
    check_headers(found, has_headers)


@pytest.mark.parametrize(
    "encoder",
    ["json", "console", "json {\ntime_format unix_nano\n}", "json {\ntime_format common_log\n}"],
)
def test_caddy_with_its_own_messages(site, encoder):
    [port] = free_ports(1)
    (site.folder / "Caddyfile").write_text(
        f"{{\nadmin off\nauto_https off\nlog {{\nformat {encoder}\n}}\n}}\n"
        f":{port} {{\nbind 127.0.0.1\nlog\nrespond hello\n}}\n"
    )
    with serving(site, port, "caddy", "run", "--config", "Caddyfile"):
        check_headers(served(site.logs / "out.log"), has_headers=True)


def test_nginx(site):
    [port] = free_ports(1)
    formats = {
        "plain": "log_format plain # what was served\n"
        "'$remote_addr [$time_local] $server_name $uri$is_args$args $status';",
        "json": """log_format json escape=json '{"at":"$time_iso8601","ip":"$remote_addr",'
            '"url":"$request_uri","status":$status,"ua":"$http_user_agent",'
            '"from":"$http_referer"}';""",
    }
    folders = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (site.folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} http {"
        + "".join(f"{name}_temp_path {name};" for name in folders)
        + "".join(f"{text}\naccess_log logs/{name}.log {name};" for name, text in formats.items())
        + f"server {{ listen 127.0.0.1:{port}; server_name _; return 200 hello; }} }}"
    )
    with serving(site, port, "nginx", "-p", site.folder, "-c", "nginx.conf", "-e", "stderr"):
        found = {n: served(site.logs / f"{n}.log", webrequest_format=t) for n, t in formats.items()}
    assert found["plain"].column("target") == ["/a.html", r"/caf\xC3\xA9?a=1&b=2"]
    check_headers(found["json"], has_headers=True)
