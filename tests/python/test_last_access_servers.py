"""The shipped snippets in real servers, browsed by clients that keep their cookies."""

import os
import re
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress
from http.cookiejar import CookieJar

import pytest
from support import DAY, FIREFOX

from datadiet.dbt_plugin.project import PROJECT

NGINX = PROJECT / "deploy/last-access.nginx.conf"
CADDY = PROJECT / "deploy/last-access.Caddyfile"
HOSTS = ("www.example.org", "docs.example.org")
NEW, RETURNING, CONSENTING = 12, 10, 8
DEVICES = NEW + RETURNING + CONSENTING


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    return found or pytest.skip(f"{name} is not installed")


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def pages(tmp_path):
    (tmp_path / "www/bare").mkdir(parents=True)
    for name in ("index.html", "about.html", "style.css", "bare/index.html"):
        (tmp_path / "www" / name).write_text("hello")
    return tmp_path / "www"


@contextmanager
def serving(command, port, **environment):
    server = subprocess.Popen(command, env=os.environ | environment)
    try:
        while True:
            assert server.poll() is None
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        yield
    finally:
        server.terminate()
        server.wait()


class Browser:
    """Asks 127.0.0.1 for every host, from behind a proxy that names the reader's address."""

    def __init__(self, number, port):
        self.jar, self.port = CookieJar(), port
        self.headers = {"User-Agent": FIREFOX, "X-Forwarded-For": f"198.51.100.{number + 1}"}
        self.opener = urllib.request.OpenerDirector()
        self.opener.add_handler(urllib.request.HTTPHandler())

    def get(self, path, host=HOSTS[0], cookie=None, **headers):
        named = urllib.request.Request(f"http://{host}{path}")
        self.jar.add_cookie_header(named)
        if cookie := named.get_header("Cookie", cookie):
            headers["Cookie"] = cookie
        address = f"http://127.0.0.1:{self.port}{path}"
        request = urllib.request.Request(address, headers={"Host": host, **self.headers, **headers})
        with self.opener.open(request) as response:
            self.jar.extract_cookies(response, named)
            return response


def browse(port, visit):
    old = "WMF-Last-Access=01-Jan-2020; WMF-Last-Access-Global=01-Jan-2020"
    first_cookies = [None] * NEW + [old] * RETURNING + ["consent=yes"] * CONSENTING
    for number, cookie in enumerate(first_cookies):
        visit(Browser(number, port), cookie)


def ordinary_visit(browser, cookie):
    assert "Set-Cookie" not in browser.get("/style.css", cookie=cookie).headers
    browser.get("/missing", cookie=cookie)
    tag = browser.get("/", cookie=cookie).headers["ETag"]
    assert browser.get("/", **{"If-None-Match": tag}).status == 304
    browser.get("/about.html")


def totals(site, mart, group):
    return dict(site.query(f"select {group}, sum(uniques_estimate) from {mart} group by 1"))


def test_nginx_log_gives_the_number_of_browsers(site, port, pages, tmp_path):
    snippet = NGINX.read_text()
    (tmp_path / "snippet.conf").write_text(snippet.replace("# .example.org", ".example.org"))
    headers = "\n".join(re.findall(r"#\s+(add_header .*)", snippet))
    temporary = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (tmp_path / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            {" ".join(f"{name}_temp_path {name};" for name in temporary)}
            types {{ text/html html; text/css css; }}
            include snippet.conf;
            server {{
                listen 127.0.0.1:{port}; root {pages}; log_not_found off;
                {headers}
                access_log served.log datadiet;
                location = /old {{ return 301 /; }}
                location /bare/ {{ add_header X-Own-Headers yes; }}
            }}
        }}""")

    def visit(browser, cookie):
        assert "Set-Cookie" not in browser.get("/bare/", cookie=cookie).headers
        if cookie is None:
            assert browser.get("/old").status == 301
        ordinary_visit(browser, cookie)
        browser.get("/", host=HOSTS[1])
        browser.get("/about.html", host=HOSTS[1])

    command = [program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with serving(command, port, TZ="UTC"):
        browse(port, visit)

    # Today is still open, so the log is moved back in time, cookies and all.
    log = (tmp_path / "served.log").read_text()
    log = re.sub(r"\[\d\d/\w+/\d{4}", f"[{DAY:%d/%b/%Y}", log)
    site.write(re.sub(r"=(?!01-Jan-2020)\d\d-\w+-\d{4}", f"={DAY:%d-%b-%Y}", log))
    documented = (PROJECT / "docs/unique-devices.md").read_text()
    log_format = re.search(r"webrequest_format: '(.*)'", documented)[1]
    assert f"'{log_format}'" in snippet
    site.run(webrequest_format=log_format, trusted_proxies=1)
    assert totals(site, "unique_devices_daily", "project") == dict.fromkeys(HOSTS, DEVICES)
    families = totals(site, "unique_devices_by_family_daily", "project_family")
    assert families == {"example.org": DEVICES}


def test_caddy_log_gives_the_number_of_browsers(site, port, pages, tmp_path):
    (tmp_path / "Caddyfile").write_text(f"""
        {{
            admin off
            auto_https off
        }}
        import {CADDY}
        http://:{port} {{
            bind 127.0.0.1
            import last_access
            root * {pages}
            file_server
            log {{
                output file {tmp_path}/served.log
            }}
        }}""")
    folders = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path))
    command = [program("caddy"), "run", "--adapter=caddyfile", f"--config={tmp_path}/Caddyfile"]
    with serving(command, port, TZ="UTC", **folders):
        browse(port, ordinary_visit)

    log = re.sub(r'"ts":[\d.]+', f'"ts":"{DAY:%FT%TZ}"', (tmp_path / "served.log").read_text())
    site.write(re.sub(r"=(?!01-Jan-2020)\d\d-\w+-\d{4}", f"={DAY:%d-%b-%Y}", log))
    site.run(webrequest_format="caddy", trusted_proxies=1)
    assert totals(site, "unique_devices_daily", "project") == {HOSTS[0]: DEVICES}
    assert totals(site, "unique_devices_by_family_daily", "project_family") == {}
