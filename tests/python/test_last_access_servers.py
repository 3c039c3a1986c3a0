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
DOCUMENTED = (PROJECT / "docs/cookie.md").read_text()
HOSTS = ("www.example.org", "docs.example.org")
NEW, RETURNING, CONSENTING = 10, 12, 8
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
    for folder in ("bare", "own"):
        (tmp_path / "www" / folder).mkdir(parents=True)
    for name in ("index.html", "about.html", "style.css", "bare/index.html", "own/index.html"):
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
        self.headers = {"User-Agent": FIREFOX, "X-Forwarded-For": f"198.51.{number + 1}.100"}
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
    for path, headers in [
        ("/missing", {}),
        ("/api/items", {}),
        ("/api/items", {"If-None-Match": '"old"'}),
        ("/about.html", {"Sec-Purpose": "prefetch"}),
    ]:
        answer = browser.get(path, cookie=cookie, **headers).headers
        assert not {"Set-Cookie", "X-Analytics", "X-Not-A-Pageview"} & set(answer), path
    page = browser.get("/", cookie=cookie, Referer="https://www.google.com/").headers
    assert page["Strict-Transport-Security"] == "max-age=1"
    again = browser.get("/", Accept="text/html,*/*", **{"If-None-Match": page["ETag"]})
    assert (again.status, "Set-Cookie" in again.headers) == (304, True)
    browser.get("/about.html")


def totals(site, mart, group):
    return dict(site.query(f"select {group}, sum(uniques_estimate) from {mart} group by 1"))


def test_nginx_log_gives_the_number_of_browsers(site, port, pages, tmp_path):
    snippet = NGINX.read_text()
    (tmp_path / NGINX.name).write_text(snippet.replace("# .example.org", ".example.org"))
    pasted = re.sub(r"/etc/nginx/|/var/log/nginx/", "", DOCUMENTED)
    recipe = re.search(r"```nginx\n(.*?)```", pasted, re.DOTALL)[1]
    own_headers, own_log = re.findall(r"\| `([^`]*;)` \|", pasted)
    temporary = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (tmp_path / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            {" ".join(f"{name}_temp_path {name};" for name in temporary)}
            types {{ text/html html; text/css css; }}
            add_header Strict-Transport-Security max-age=1;
            access_log main.log;
            {recipe}
            add_header Content-Security-Policy sandbox;
            server {{
                listen 127.0.0.1:{port}; root {pages}; log_not_found off;
                location = /old {{ return 301 /; }}
                location /api/ {{ default_type application/json; return 200 []; }}
                location /bare/ {{ add_header X-Own-Headers yes; }}
                location /own/ {{
                    add_header X-Own-Headers yes; {own_headers}
                    access_log own.log; {own_log}
                }}
            }}
        }}""")

    def visit(browser, cookie):
        assert "Set-Cookie" not in browser.get("/bare/", cookie=cookie).headers
        if cookie is None:
            assert browser.get("/old").status == 301
        ordinary_visit(browser, cookie)
        own = browser.get("/own/", host=HOSTS[1]).headers
        assert {"X-Own-Headers", "Set-Cookie"} <= set(own)
        assert "Content-Security-Policy" in browser.get("/about.html", host=HOSTS[1]).headers

    command = [program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with serving(command, port, TZ="UTC"):
        browse(port, visit)

    log, main, own = (
        (tmp_path / f"{name}.log").read_text() for name in ("datadiet", "main", "own")
    )
    assert (own.count("\n"), (main + own).count("\n")) == (DEVICES, log.count("\n"))
    assert log.count(' 200 5 "text/html" "https://www.google.com/" ') == DEVICES
    assert log.count('"prefetch"') == DEVICES

    # Today is still open, so the log is moved back in time, cookies and all.
    log = re.sub(r"\[\d\d/\w+/\d{4}", f"[{DAY:%d/%b/%Y}", log)
    site.write(re.sub(r"=(?!01-Jan-2020)\d\d-\w+-\d{4}", f"={DAY:%d-%b-%Y}", log))
    log_format = re.search(r"webrequest_format: '(.*)'", DOCUMENTED)[1]
    assert f"'{log_format}'" in snippet
    (sitemap := tmp_path / "sitemap.txt").write_text("".join(f"https://{h}/\n" for h in HOSTS))
    site.run(webrequest_format=log_format, trusted_proxies=1, sitemap_path=sitemap)
    projects = ("example.org", "docs.example.org")
    assert totals(site, "unique_devices_daily", "project") == dict.fromkeys(projects, DEVICES)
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
            header Strict-Transport-Security max-age=1
            header /api/* Content-Type application/json
            respond /api/* []
            log {{
                output file {tmp_path}/served.log
            }}
        }}""")
    folders = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path))
    command = [program("caddy"), "run", "--adapter=caddyfile", f"--config={tmp_path}/Caddyfile"]

    def visit(browser, cookie):
        redirect = browser.get("/own", cookie=cookie)
        assert (redirect.status, "Set-Cookie" in redirect.headers) == (308, False)
        ordinary_visit(browser, cookie)

    with serving(command, port, TZ="UTC", **folders):
        browse(port, visit)

    log = re.sub(r'"ts":[\d.]+', f'"ts":"{DAY:%FT%TZ}"', (tmp_path / "served.log").read_text())
    site.write(re.sub(r"=(?!01-Jan-2020)\d\d-\w+-\d{4}", f"={DAY:%d-%b-%Y}", log))
    site.run(webrequest_format="caddy", trusted_proxies=1)
    assert totals(site, "unique_devices_daily", "project") == {"example.org": DEVICES}
    assert totals(site, "unique_devices_by_family_daily", "project_family") == {}
