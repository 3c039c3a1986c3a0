import re
import shutil
from datetime import timedelta
from urllib.parse import quote

import pytest
from support import DAY, crowd, line

from datadiet import cli
from datadiet.report import words

CHROMIUM = shutil.which("chromium")
FLAGS = (
    "--no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
HOSTILE = '/<script>console.error(1)</script><img src="x">' + "long" * 15
PERSONAL = ("198.51.100.", "ada-diagnosis")


def report(site, *arguments, status=0, **settings):
    out = site.folder / "report.html"
    assert cli.main(["report", "--out", str(out), *arguments, "--vars", str(settings)]) == status
    return out.read_text()


def sections(html):
    return re.findall(r'<section id="([\w-]+)"', html)


def publish(site):
    popular = [line(f"198.51.100.{n + 1}", quote(HOSTILE)) for n in range(12)]
    rare = [line("198.51.100.1", "/ada-diagnosis")]
    site.write(crowd() + popular + rare + crowd(at=DAY + timedelta(days=1)))
    site.run()


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_a_browser_draws_the_charts_and_asks_for_nothing(site):
    from playwright.sync_api import sync_playwright

    publish(site)
    report(site)
    address, messages, requests = (site.folder / "report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS.split())
        # Without its content policy, so that the page's own escaping is what is tested.
        page = browser.new_page(bypass_csp=True)
        page.on("console", lambda message: messages.append(message.text))
        page.on("pageerror", messages.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        for width in (1200, 320):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") == width
            charts = page.locator(".chart svg").all()
            assert len(charts) == 7
            for chart in charts:
                assert chart.bounding_box()["width"] > 250
                assert chart.locator(".role-mark path").count() >= 2
                assert "NaN" not in chart.inner_html()
        assert page.get_by_text(HOSTILE).is_visible()
        assert page.get_by_role("heading", name="The privacy gate passed").is_visible()
        assert page.locator(".headline dd").first.inner_text() == "157"
        assert (messages, requests) == ([], [address])

        with page.expect_console_message(), page.expect_request("**/x"):
            page.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", HOSTILE)
        assert messages and len(requests) == 2


def test_the_report_tells_the_truth_and_outlives_the_private_rows(site):
    publish(site)
    html = report(site)
    assert sections(html) == [
        *("gate", "rules", "requests", "hidden", "study", "grid", "traffic", "limits")
    ]
    held = str(site.query("select ip, page_title from stg_webrequests"))
    assert all(value in held and value not in html for value in PERSONAL)
    assert str(site.folder) not in html
    assert "<dd>72</dd>" in report(site, "--from", str(DAY.date() + timedelta(days=1)))

    failed = report(site, status=1, min_ips=13)
    assert "The privacy gate failed" in failed and "offenders" in failed
    assert "/page-1" in html and "/page-1" not in failed

    site.age(days=2)
    shutil.rmtree(site.logs)
    site.logs.mkdir()
    site.run(retention_days=2)
    assert site.query("select count(*) from stg_webrequests") == [(0,)]
    expired = report(site)
    assert "No private rows are held" in expired and "<dd>157</dd>" in expired
    assert {"no-study", "traffic"} <= set(sections(expired)) and "grid" not in sections(expired)


def test_homes_with_nothing_to_show(site, capsys):
    assert cli.main(["report", "--out", str(site.folder / "report.html")]) == 1
    assert "never been run" in capsys.readouterr().err
    site.run()
    assert sections(report(site)) == ["gate", "rules", "limits"]
    assert cli.main(["report", "--out", str(site.home / "public/report.html")]) == 1
    assert "cannot go into public/" in capsys.readouterr().err


def test_a_share_is_never_rounded_to_none_or_all():
    shares = [0, 0.0004, 0.5, 0.9996, 1]
    assert list(map(words.percent, shares)) == ["0%", "<0.1%", "50.0%", ">99.9%", "100%"]


def test_the_demo_ends_in_a_report_with_every_area(site):
    site.call("datadiet", "demo")
    html = (site.folder / "demo/report.html").read_text()
    assert sections(html)[-5:] == ["traffic", "devices", "edits", "quality", "limits"]
    assert not re.search(r"\b\d+\.\d+\.\d+\.\d+\b", re.sub(r' d="[^"]*"', "", html))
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
