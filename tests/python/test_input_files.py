"""Which files a setting names, in folders and in buckets, and how much of each is read again."""

import gzip
import http.client
import os
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import log_support as logs
import pytest
import time_machine
from log_support import WRITERS, Request
from s3_support import bucket, s3_server  # noqa: F401
from support import DAY, crowd, find, line

from datadiet.inputs import buckets, lines
from datadiet.inputs.files import InputFile, Ledger, fetched, list_files, not_ingested
from datadiet.inputs.logs import reading
from datadiet.store.home import Home
from python_udfs.errors import DietError


@contextmanager
def without_root():
    """Root can read any folder."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.mark.parametrize("pattern", ["", "*/*.log", "**/*.log"])
def test_what_cannot_be_read_is_named(open_folder, pattern):
    for name in ("a/access.log", "a/secret.log", "b/access.log", "lost+found/1"):
        (open_folder / name).parent.mkdir(0o755, exist_ok=True)
        (open_folder / name).write_text(line("11.0.0.1"))
    for name in ("a/secret.log", "b", "lost+found"):
        (open_folder / name).chmod(0)
    problems = []
    with without_root():
        found = list_files("webrequest_path", str(open_folder / pattern), problems)
    assert [file.path for file in found] == [open_folder / "a/access.log"]
    assert set(problems) == {
        f"{open_folder / name} cannot be read: Permission denied." for name in ("a/secret.log", "b")
    }


@pytest.fixture
def open_folder():
    """Unlike pytest's own, any user can enter it."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name).resolve()


def test_a_path_that_matches_nothing_is_refused(site):
    with pytest.raises(DietError, match=r"matches no file: nowhere/\*.log"):
        list_files("webrequest_path", "nowhere/*.log")


def test_a_grown_file_is_not_parsed_again_and_its_repeated_lines_count(site, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_BYTES", 1000)
    monkeypatch.setattr(lines, "PIECE_BYTES", 5000)
    old = [*crowd(), "stray\n", *crowd(network="11.0.0")]
    site.write(old)
    site.run(release_delay_hours=700)
    sizes, parse = [], reading.parse
    monkeypatch.setattr(reading, "parse", lambda w, b: sizes.append(len(b.rows)) or parse(w, b))
    site.write([*old, old[0], old[0], old[80], *["stray\n"] * 9, line("11.0.0.1")])
    site.run(release_delay_hours=700)
    assert site.outcomes() == {"waiting": 148, "malformed": 10}
    assert sum(sizes) < 30


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("logs", {"E1.a.gz": "E1.a.gz", "E2.a b%20.gz": "E2.a b%20.gz", "day/b.gz": "day/b.gz"}),
        ("logs/E1.*", {"E1.a.gz": ""}),
        ("logs/d?y/", {"day/b.gz": "b.gz"}),
        ("**/b.gz", {"day/b.gz": ""}),
        ("logs/E2.a b%20.gz", {"E2.a b%20.gz": ""}),
    ],
)
def test_keys_folders_and_globs(bucket, pattern, expected):  # noqa: F811
    for key in ("E1.a.gz", "E2.a b%20.gz", "day/b.gz", "_SUCCESS", "ELBAccessLogTestFile"):
        bucket.put(f"logs/{key}", b"x")
    bucket.put("logs2/other", b"x")
    found = list_files("webrequest_path", f"{bucket.url}/{pattern}")
    assert {f.name.partition("/logs/")[2]: "/".join(f.below) for f in found} == expected


@pytest.fixture
def gateway(s3_server, monkeypatch):  # noqa: F811
    """A way to the S3 server that fails some first tries, and answers others only 8 at once."""
    tries, together = set(), threading.Barrier(8)

    class Flaky(BaseHTTPRequestHandler):
        def do_GET(self):
            if (self.command, self.path) not in tries and self.path.endswith("7"):
                tries.add((self.command, self.path))
                self.send_error(503)
                return
            if self.command == "HEAD" and self.path.endswith(".together"):
                together.wait(timeout=60)
            server = http.client.HTTPConnection(s3_server.removeprefix("http://"))
            server.request(self.command, self.path, headers=dict(self.headers))
            with server.getresponse() as response:
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    if name not in ("Transfer-Encoding", "Connection"):
                        self.send_header(name, value)
                self.send_header("Connection", "close")
                self.end_headers()
                self.wfile.write(response.read())

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Flaky) as server:
        server.socket.listen(100)
        threading.Thread(target=server.serve_forever).start()
        for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        yield tries
        server.shutdown()


def test_listing_is_paged_and_fetches_overlap_and_are_retried(bucket, gateway, tmp_path):  # noqa: F811
    keys = [f"a/{n}" for n in range(1005)] + [f"b/{n}.together" for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda key: bucket.put(key, key.encode()), keys))
    listed = list_files("webrequest_path", bucket.url)
    assert sorted("/".join(file.below) for file in listed) == sorted(keys)
    found, failures = fetched(listed[-30:], tmp_path)
    assert not failures and gateway
    assert [file.path.read_text() for file in found] == sorted(keys)[-30:]


def test_logs_events_and_visits_load_from_a_bucket(site, bucket, monkeypatch):  # noqa: F811
    requests = [Request(f"11.0.{n}.1", f"/page-{p}") for n in range(12) for p in range(6)]
    bucket.put("logs/a.gz", gzip.compress(WRITERS["cloudfront"].file(requests[:30])))
    bucket.put("logs/b.parquet", logs.cloudfront_parquet(requests[30:50]))
    lines = (logs.cloudflare(r, ClientCountry="fr") for r in requests[50:])
    bucket.put("logs/c.log", "\n".join(lines).encode())
    bucket.put("events/clicks/a.json", b'{"dt": "%bZ"}' % DAY.isoformat().encode())
    bucket.put("visits/a.csv", f"device_id,app_id,visited_at\na,x,{DAY}\n".encode())
    (site.folder / "allowlist.yaml").write_text("clicks: {dt: keep}")
    site.settings |= {
        "webrequest_path": f"{bucket.url}/logs",
        "events_path": f"{bucket.url}/events",
        "device_visits_path": f"{bucket.url}/visits/*.csv",
        "allowlist_path": site.folder / "allowlist.yaml",
    }
    site.run()
    assert site.outcomes() == {"published": 72}
    countries = "select country, sum(view_count) from pageviews_sanitized group by 1"
    assert dict(site.query(countries)) == {"France": 22, "Unknown": 50}
    assert site.query("select event_table from stg_events") == [("clicks",)]
    assert site.query("select device_id from stg_device_visits") == [("a",)]
    assert not find("ClientRequestHost", site.home)

    urls, fetch = [], buckets.fetch
    monkeypatch.setattr(buckets, "fetch", lambda url, to: urls.append(url) or fetch(url, to))
    bucket.put("logs/d.gz", bucket.get("logs/a.gz")[:-9])
    bucket.client.delete_file(f"{bucket.name}/logs/a.gz")
    with pytest.raises(DietError, match=f"{bucket.url}/logs/d.gz is a damaged"):
        site.run()
    assert urls == [f"{bucket.url}/logs/d.gz"]
    assert site.outcomes() == {"published": 72}


def test_a_bucket_that_does_not_exist_is_named(s3_server):  # noqa: F811
    with pytest.raises(DietError, match="s3://no-such-bucket/logs"):
        list_files("webrequest_path", "s3://no-such-bucket/logs")


def test_a_path_that_another_has_replaced_stops_holding_purge_back(site):
    def load(name):
        path = site.write([line("11.0.0.1")], name)
        Ledger(Home()).record([InputFile.at(path)], {str(path): "webrequest_path"}, [])

    load("old.log")
    old = site.write([line("11.0.0.2")] * 2, "old.log")
    load("new.log")
    assert not_ingested({}) == {old}
    with time_machine.travel(datetime.now(UTC) + timedelta(days=31)):
        load("newer.log")
    assert not_ingested({}) == set()
