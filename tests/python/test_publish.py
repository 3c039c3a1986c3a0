import csv
import gzip
import hashlib
import json
import re
import shutil
import threading
from datetime import timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import frictionless
import pyarrow.parquet as pq
import pytest
from report_support import HOSTILE, assert_fits_phone_and_desktop, browser, marts_of, view
from s3_support import bucket, s3_server  # noqa: F401
from support import DAY, crowd, find, line

from datadiet import cli
from datadiet.publish import site as public_site
from datadiet.publish.edition import Edition
from datadiet.publish.target import DRAFT, LEDGER, Target
from datadiet.report.scope import Scope
from python_udfs.errors import DietError

APRIL, MAY = view("2026-04-30", "/ada", 3), view("2026-05-01", "=1+1", 4)
JUNE = view("2026-06-01", HOSTILE, 5, country="France")
PAGES = "data/pageviews_by_page_daily"


def publish(place, marts, period="day", **settings):
    with TemporaryDirectory() as work:
        edition = Edition(Target(str(place)), Path(work))
        public_site.publish(edition, marts, {}, Scope(settings).settings, period)
    return edition


def contents(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def written_at(folder):
    return {name: (folder / name).stat().st_mtime_ns for name in contents(folder)}


def read_csv(file):
    with file.open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def assert_works(folder):
    """Each link that a reader can reach leads to a file, and each checksum is right."""
    seen, waiting = set(), {"index.html"}
    while waiting:
        seen.add(name := waiting.pop())
        assert (folder / name).is_file()
        if name.endswith(".html"):
            html = (folder / name).read_text()
            assert html.endswith("</html>")
            waiting |= set(re.findall(r'<a href="([^"]+)"', html)) - seen
    for resource in json.loads((folder / "datapackage.json").read_bytes())["resources"]:
        digest = hashlib.sha256((folder / resource["path"]).read_bytes()).hexdigest()
        assert resource["hash"] == f"sha256:{digest}"
    return seen


def assert_valid(folder):
    report = frictionless.validate(folder / "datapackage.json")
    assert report.valid and report.tasks, report.flatten(["type", "message"])


def test_the_command_publishes_what_the_gate_passed_and_nothing_else(site, capsys):
    site.settings["public_pages"] = "/page-[0-9]+|/never-shown"
    site.write([*crowd(), *crowd(at=DAY - timedelta(days=31)), line("198.51.1.100", "/ada")])
    site.run()
    out = site.folder / "out"

    def command(**settings):
        return cli.main(["publish", str(out), "--vars", json.dumps(site.settings | settings)])

    assert command(min_ips=13) == 1
    assert "gate FAILED" in capsys.readouterr().err and not out.exists()

    assert command() == 0
    assert_valid(out)
    assert assert_works(out) == contents(out).keys() - {LEDGER}
    for mart in ("page", "country", "browser", "referer"):
        files = list(out.glob(f"data/pageviews_by_{mart}_daily-*.csv"))
        views = sum(int(row["view_count"]) for file in files for row in read_csv(file))
        assert (len(files), views) == (2, site.outcomes()["published"])
    published = {file.name.partition("-")[0] for file in out.glob("data/*")}
    assert published == {name for name, rows in site.marts(["public"]).items() if rows}
    for resource in json.loads((out / "datapackage.json").read_bytes())["resources"]:
        assert all(part["description"] for part in [resource, *resource["schema"]["fields"]])
    assert "<b>3 networks</b>" in (out / "privacy.html").read_text()
    assert find("/page-1", out)
    for secret in (str(site.folder), site.folder.name, "198.51.", "/ada", "never-shown"):
        assert not find(secret, out)


def test_a_browser_finds_every_link_under_a_sub_path_and_on_disk(tmp_path):
    out = tmp_path / "web/stats"
    publish(out, marts_of(APRIL, MAY, JUNE))
    handler = partial(SimpleHTTPRequestHandler, directory=out.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}/stats/"
        with browser() as (page, messages, requests):
            pages = [root + file.name for file in sorted(out.glob("*.html"))]
            for address in pages:
                page.goto(address)
                assert_fits_phone_and_desktop(page)
                links = page.locator("a").evaluate_all("all => all.map(a => a.href)")
                assert all(link.startswith(root) and page.request.get(link).ok for link in links)
            assert (messages, requests, len(pages)) == ([], pages, 6)
            page.goto((out / "index.html").as_uri())
            assert page.locator("[data-figure=views] dd").inner_text() == "12"
            page.get_by_role("link", name="June 2026").click()
            assert page.locator("[data-figure=views] dd").inner_text() == "5"
            assert page.get_by_text(HOSTILE).is_visible() and not messages
        server.shutdown()


def test_titles_stay_text_and_users_marts_are_published(tmp_path):
    odd = view("2026-05-02", '/é,"x"\n')
    marts = marts_of(MAY, MAY, odd)
    marts.db.execute("create view own as select -1.5 as share, true as flag, hour from views")
    marts.db.execute("create view timeless as select 1 as n")
    marts.names |= {"own", "timeless"}
    publish(tmp_path, marts)
    rows = read_csv(tmp_path / f"{PAGES}-2026-05.csv")
    assert [(r["page_title"], r["view_count"]) for r in rows] == [("'=1+1", "8"), ('/é,"x"\n', "1")]
    assert pq.read_table(tmp_path / f"{PAGES}-2026-05.parquet")["page_title"][0].as_py() == "=1+1"
    assert read_csv(tmp_path / "data/own-2026-05.csv")[0]["share"] == "-1.5"
    assert "data/timeless-all.csv" in assert_works(tmp_path)
    assert_valid(tmp_path)
    for file in tmp_path.glob("data/timeless-*"):
        file.write_bytes(file.read_bytes().replace(b"1", b"2"))
    errors = frictionless.validate(tmp_path / "datapackage.json").flatten(["type"])
    assert errors == [["hash-count"]] * 2


def test_a_rerun_changes_only_what_changed_and_only_its_own_files(tmp_path):
    theirs = {"robots.txt": b"theirs", "data/theirs.csv": b"theirs"}
    (tmp_path / "data").mkdir()
    for name, content in theirs.items():
        (tmp_path / name).write_bytes(content)
    publish(tmp_path, marts_of(APRIL, MAY, JUNE))
    first = written_at(tmp_path)
    publish(tmp_path, marts_of(JUNE, MAY, APRIL))
    assert written_at(tmp_path) == first

    assert find("/ada", tmp_path)
    publish(tmp_path, marts_of(APRIL | {"page_title": "Redacted"}, MAY, JUNE))
    assert not find("/ada", tmp_path)
    assert {name for name, time in written_at(tmp_path).items() if time != first[name]} == {
        *(f"{PAGES}-2026-04.csv", f"{PAGES}-2026-04.parquet", "2026-04.html"),
        *("index.html", "data.html", "datapackage.json", LEDGER),
    }

    (tmp_path / f"{PAGES}-2026-05.csv").unlink()
    (tmp_path / f"{PAGES}-2026-06.csv").write_text("cut off")
    publish(tmp_path, marts_of(MAY, JUNE))
    assert assert_works(tmp_path) == contents(tmp_path).keys() - {LEDGER, *theirs}
    assert not list(tmp_path.rglob("*2026-04*"))
    assert all(written_at(tmp_path)[name] == first[name] for name in theirs)


def test_a_place_that_is_not_ours_is_refused_untouched(site):
    marts, out = marts_of(MAY), site.folder / "out"
    out.mkdir()
    (out / "index.html").write_text("theirs")
    refusals = {
        out: "index.html that datadiet did not write",
        out / "index.html": "is a file",
        site.home / "public/site": "inside one another",
        site.folder: "inside one another",
        "ftp://example.org/site": "ftp:// is not supported",
    }
    for place, message in refusals.items():
        with pytest.raises(DietError, match=message):
            publish(place, marts)
    assert contents(site.folder) == {"out/index.html": b"theirs"}
    for ledger in ("", "[]", '{"a": [1]}', '{"../index.html": null}', '{"data/../../x": null}'):
        (out / LEDGER).write_text(ledger)
        with pytest.raises(DietError, match="is damaged"):
            publish(out, marts)


def test_a_run_that_is_stopped_anywhere_leaves_a_site_that_works(tmp_path, monkeypatch):
    later = marts_of(MAY, MAY, JUNE)
    publish(tmp_path / "before", marts_of(APRIL, MAY))
    publish(tmp_path / "clean", later)
    out, stops = tmp_path / "out", []
    shutil.copytree(tmp_path / "before", out)

    def keeping_copies(step):
        def stopped_and_resumed(*arguments):
            stops.append(shutil.copytree(out, tmp_path / f"stop-{len(stops)}"))
            (stops[-1] / DRAFT).write_text("half a file")
            step(*arguments)

        return stopped_and_resumed

    with monkeypatch.context() as patch:
        patch.setattr(Target, "write", keeping_copies(Target.write))
        patch.setattr(Target, "remove", keeping_copies(Target.remove))
        publish(out, later)
    assert len(stops) > 15
    for folder in stops:
        assert_works(folder)
    for folder in stops[::9] + stops[-1:]:
        publish(folder, later)
        assert contents(folder) == contents(tmp_path / "clean")


def test_wikimedia_gets_its_hourly_dumps(tmp_path):
    at = partial(view, "2026-05-31 23:00")
    marts = marts_of(
        at("Zebra", 2, project="en.wikipedia"),
        at('A "b"', 3, project="en.wikipedia"),
        at("Redacted", 1, project="en.wikipedia"),
        at("Zebra", 9, project="en.wikipedia", agent_type="spider"),
        at("Zebra", 4, project="en.wikipedia", access_method="mobile web"),
        at("Zebra", 1, project="en.wikipedia", access_method="mobile app"),
        at("Buch", 6, project="de.wikibooks", access_method="mobile web"),
        at("File:X", 7, project="commons.wikimedia", access_method="mobile web"),
        at("Q1", 8, project="wikidata"),
        at("Q1", 9, project="wikidata", access_method="mobile web"),
        at("Z1", 1, project="wikifunctions"),
    )
    publish(tmp_path, marts, "hour", site="wikimedia")
    folder = tmp_path / "dumps/2026/2026-06"
    packed = (folder / "pageviews-20260601-000000.gz").read_bytes()
    assert packed[4:8] == bytes(4), "A time in the header would change the file in each run."
    assert gzip.decompress(packed).decode().splitlines() == [
        *("commons.m.m File:X 7 0", "de.m.b Buch 6 0", "en - 1 0", 'en A_"b" 3 0', "en Zebra 2 0"),
        *("en.m Zebra 5 0", "m.wd Q1 9 0", "www.wd Q1 8 0"),
    ]
    assert (folder / "projectviews-20260601-000000").read_text().splitlines() == [
        *("commons.m.m - 7 0", "de.m.b - 6 0", "en - 6 0", "en.m - 5 0", "m.wd - 9 0"),
        "www.wd - 8 0",
    ]
    assert assert_works(tmp_path) == contents(tmp_path).keys() - {LEDGER}


def test_the_privacy_page_gives_the_thresholds_and_the_noise(tmp_path):
    marts = marts_of(MAY)
    marts.db.execute("insert into reader_noise_daily values ('2026-05-01', 0.015, 18.257, 91)")
    publish(tmp_path, marts, min_ips=7, max_ip_share=0.5, retention_days=40)
    text = " ".join((tmp_path / "privacy.html").read_text().split())
    for told in ("7 networks", "50%", "40 days", "= 0.015", "deviation of 18.3", "under 91"):
        assert told in text


def test_days_without_views_are_named_and_left_out_of_the_average(tmp_path):
    publish(tmp_path, marts_of(view("2026-04-28", "/", 10), view("2026-05-03", "/", 30)))
    told = {
        "index": ("29 April to 2 May 2026", 20),
        "2026-04": ("29 to 30 April 2026", 10),
        "2026-05": ("1 to 2 May 2026", 30),
    }
    for name, (gap, average) in told.items():
        html = (tmp_path / f"{name}.html").read_text()
        assert f"No views are published for {gap}." in html
        assert f"average day</dt><dd>{average}</dd>" in html


def test_a_home_without_rows_gives_an_empty_site(tmp_path):
    publish(tmp_path, marts_of())
    assert "No pageviews" in (tmp_path / "index.html").read_text()
    assert assert_works(tmp_path) == {"index.html", "data.html", "privacy.html", "datapackage.json"}


def test_a_bucket_gets_the_same_files_as_a_folder(bucket, tmp_path):  # noqa: F811
    bucket.put("stats/theirs.txt", b"theirs")
    publish(f"{bucket.url}/stats/", marts_of(APRIL, MAY))
    assert not publish(f"{bucket.url}/stats", marts_of(APRIL, MAY)).changed
    publish(f"{bucket.url}/stats", marts_of(MAY))
    publish(tmp_path, marts_of(MAY))
    found = {key.removeprefix("stats/"): bucket.get(key) for key in bucket.keys()}  # noqa: SIM118
    assert found == contents(tmp_path) | {"theirs.txt": b"theirs"}
    with bucket.client.open_input_stream(f"{bucket.name}/stats/index.html") as stream:
        assert stream.metadata()["Content-Type"].startswith(b"text/html")
