"""Marts that are written by hand, and a browser, for the tests of the report and the site."""

import shutil
from contextlib import contextmanager

import duckdb
import pytest

from datadiet.report.catalog import Marts

HOSTILE = '/<script>console.error(1)</script><img src="x">' + "long" * 15
FLAGS = (
    "--no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
PUBLIC_MARTS = """
    create table views (
        hour timestamp, page_title text default '/', view_count bigint default 1,
        project text default 'example.org', agent_type text default 'user',
        access_method text default 'desktop', country text default 'Unknown',
        referer_class text default 'none', referer_name text default '-',
        os_family text default 'Linux', browser_family text default 'Firefox');
    create view pageviews_by_page_hourly as
    select hour, project, access_method, agent_type, page_title, sum(view_count)::bigint view_count
    from views where project like '%wik%' group by all;
    create table reader_noise_daily (
        day date, rho double, noise_scale double, min_reader_count int);
"""
ROLLUPS = {
    "page": "page_title",
    "country": "country",
    "referer": "referer_class, referer_name",
    "browser": "access_method, os_family, browser_family",
}


def marts_of(*views):
    """Public marts that sum these rows of `views`. Each row gives the columns that it cares for."""
    db = duckdb.connect().execute(PUBLIC_MARTS)
    for name, columns in ROLLUPS.items():
        db.execute(f"""
            create view pageviews_by_{name}_daily as
            select hour::date as day, project, agent_type, {columns},
                sum(view_count)::bigint as view_count
            from views group by all""")
    for view in views:
        marks = ", ".join("?" * len(view))
        db.execute(f"insert into views ({', '.join(view)}) values ({marks})", list(view.values()))
    return Marts(db)


def view(hour, page_title="/", view_count=1, **more):
    return {"hour": hour, "page_title": page_title, "view_count": view_count, **more}


@contextmanager
def browser():
    """A page, and lists of its console messages and of the addresses that it asks for."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    messages, requests = [], []
    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=chromium, args=FLAGS.split())
        # Without its content policy, so that the page's own escaping is what is tested.
        page = started.new_page(bypass_csp=True)
        page.on("console", lambda message: messages.append(message.text))
        page.on("pageerror", lambda error: messages.append(error))
        page.on("request", lambda request: requests.append(request.url))
        yield page, messages, requests


def assert_fits_phone_and_desktop(page):
    for width in (1200, 320):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        for chart in page.locator(".chart > svg:visible").all():
            assert chart.bounding_box()["width"] > 230
            marks = chart.locator("rect:not(.tip), circle")
            assert marks.last.bounding_box()["height"] > 0
            assert "nan" not in chart.inner_html().lower()
