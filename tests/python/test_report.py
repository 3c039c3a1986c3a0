import io
import re
import shutil
from contextlib import redirect_stdout
from datetime import timedelta
from urllib.parse import quote

import pytest
from report_support import HOSTILE, assert_fits_phone_and_desktop, browser
from support import DAY, Site, crowd, line

from datadiet import cli

PERSONAL = ("198.51.1.100", "ada-diagnosis")
NOON = DAY + timedelta(hours=12)
CRAWLER = "Mozilla/5.0 (compatible; GPTBot/1.2; +https://openai.com/gptbot)"


def report(site, *arguments, status=0, **settings):
    out, given = site.folder / "report.html", str(site.settings | settings)
    assert cli.main(["report", "--out", str(out), *arguments, "--vars", given]) == status
    return out.read_text()


def sections(html):
    return re.findall(r'<section (?:id|class)="([\w-]+)"', html)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """A fortnight with 72 views a day and 13 more on its last, after a day and a gap."""
    site = Site(tmp_path_factory.mktemp("report"))
    site.settings["public_pages"] = "/page-[0-9]+|/<script.*|/guide.pdf|/gone"
    days = [crowd(at=NOON - timedelta(days=n)) for n in (*range(14), 17)]
    site.write(
        [
            *(request for day in days for request in day),
            *(line(f"198.51.{n + 1}.100", quote(HOSTILE), NOON) for n in range(12)),
            *(line(f"198.51.{n + 1}.100", "/guide.pdf", NOON) for n in range(4)),
            *(line(f"198.51.{n + 1}.100", "/gone", NOON, status=404) for n in range(3)),
            *(line("203.0.113.7", f"/page-{n}", NOON, CRAWLER) for n in range(5)),
            line("198.51.1.100", "/ada-diagnosis", NOON),
        ]
    )
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(io.StringIO()) as said:
        patch.setenv("DATADIET_HOME", str(site.home))
        site.run()
    return site, " ".join(said.getvalue().split())


@pytest.fixture
def loaded(first_run, monkeypatch):
    """One home for the module. Only the last test that takes it may change it."""
    monkeypatch.setenv("DATADIET_HOME", str(first_run[0].home))
    return first_run


def test_an_owner_reads_the_report_in_a_browser(loaded):
    site, _ = loaded
    report(site, "--time-zone", "Asia/Tokyo")
    address = (site.folder / "report.html").as_uri()
    with browser() as (page, messages, requests):

        def shown(selector):
            return " ".join(page.locator(selector).filter(visible=True).inner_text().split())

        def figure(title):
            return shown(f"figure:has(h3:text-is('{title}'))")

        def ink():
            return page.evaluate("getComputedStyle(document.body).color")

        page.goto(address)
        assert_fits_phone_and_desktop(page)
        assert shown("[data-figure=views]") == "Pageviews 517 ▲ 2.6% from 504"
        assert shown("[data-figure=visitors]") == "Visitors 84 was 84"
        assert HOSTILE in figure("Top pages") and "0.2% redacted" in figure("Top pages")
        assert "geoip_database" in figure("Countries") and "Unknown" not in shown("main")
        assert "busiest hour: 21:00" in figure("Hours of the day")
        assert "/guide.pdf 4" in figure("Downloads") and "/gone 3" in figure("Also not found")
        assert "GPTBot 5" in figure("AI crawlers")
        assert "Hidden" not in shown("main")
        assert not re.search("carrier|city|place", shown("#redacted"), re.IGNORECASE)
        assert page.get_by_role("heading", name="The privacy gate passed").is_visible()

        assert "no requests for" not in shown(".readers")
        page.get_by_text("All 18 days").click()
        assert shown("[data-figure=views]") == "Pageviews 1,093"
        assert "no requests for" in shown(".readers")
        assert_fits_phone_and_desktop(page)

        light = ink()
        page.emulate_media(color_scheme="dark")
        assert ink() != light
        page.emulate_media(media="print")
        assert ink() == light and not page.locator(".tabs").is_visible()
        assert (messages, requests) == ([], [address])

        with page.expect_console_message(), page.expect_request("**/x"):
            page.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", HOSTILE)
        assert messages and len(requests) == 2


def test_the_report_tells_the_truth_and_outlives_the_private_rows(loaded, capsys):
    site, said = loaded
    assert "There are no requests for" in said and "Geography is off" in said
    html = report(site, "--from", str(DAY.date()))
    assert sections(html) == [
        *("readers", "files", "crawlers", "gate", "rules", "requests", "redacted", "study", "grid")
    ]
    assert "<dd>85</dd>" in html
    held = str(site.query("select ip, page_title from stg_webrequests"))
    assert all(value in held and value not in html for value in PERSONAL)
    assert str(site.folder) not in html

    failed = report(site, status=1, min_ips=13)
    assert "The privacy gate failed" in failed and "offenders" in failed
    assert sections(failed)[0] == "gate"
    assert all(text in html and text not in failed for text in ("/page-1", "/gone", "Firefox"))

    site.age(days=2)
    shutil.rmtree(site.logs)
    site.logs.mkdir()
    site.run(retention_days=2)
    assert "Geography is off" not in capsys.readouterr().out
    assert site.query("select count(*) from stg_webrequests") == [(0,)]
    expired = report(site)
    assert "No private rows are held" in expired and "<dd>1,093</dd>" in expired
    assert {"no-study", "readers"} <= set(sections(expired)) and "grid" not in sections(expired)


def test_homes_with_nothing_to_show(site, capsys):
    assert cli.main(["report", "--out", str(site.folder / "report.html")]) == 1
    assert "never been run" in capsys.readouterr().err
    site.run()
    assert sections(report(site)) == ["gate", "rules"]
    assert cli.main(["report", "--out", str(site.home / "public/report.html")]) == 1
    assert "cannot go into public/" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        cli.main(["report", "--time-zone", "Europe/Berln"])
    assert "Europe/Berlin" in capsys.readouterr().err


def test_the_demo_ends_in_a_report_with_every_area(site):
    site.call("datadiet", "demo")
    html = (site.folder / "demo/report.html").read_text()
    assert sections(html) == [
        *("readers", "files", "crawlers") * 3,
        *("devices", "edits", "quality", "gate", "rules", "requests", "redacted", "study", "grid"),
    ]
    assert not re.search(r"\b\d+\.\d+\.\d+\.\d+\b", html)
    site.home = site.folder / "demo/warehouse"
    ((devices,),) = site.query(
        "select sum(uniques_estimate) from unique_devices_monthly "
        "group by period_start order by period_start desc limit 1"
    )
    ((flagged,),) = site.query(
        "select sum(device_count) from device_quality_daily where reason = 'short_lived'"
    )
    ((events,),) = site.query(
        "select sum(event_count) from edit_count_buckets_daily where edit_count_bucket = '0 edits'"
    )
    assert all(count and f"<td>{count:,}</td>" in html for count in (devices, flagged, events))
