"""A month of a small site, in which each text is a case of what may and may not show."""

from datetime import timedelta
from functools import cache

import pytest
from mmdb_writer import MMDBWriter
from netaddr import IPSet
from support import DAY, FIREFOX, Site

from datadiet.demo.geo import record

FORMAT = (
    '$host $remote_addr [$time_local] "$request" $status $body_bytes_sent '
    '"$http_referer" "$http_user_agent"'
)
WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0"
KINDS = [
    FIREFOX,
    f"Mozilla/5.0 (X11; Linux x86_64) {WEBKIT} Safari/537.36",
    f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {WEBKIT} Safari/537.36",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:133.0) Gecko/20100101 Firefox/133.0",
]
GOOGLE = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
BING = "Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)"
TOKEN = "/share/Zk3pQ9vXw1LmT7rYb2Hs"
PAGES = [f"/page-{n}" for n in range(6)]
SITEMAP = """<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://www.example.org/map/caf%C3%A9/index.html</loc></url>
<url><loc>https://docs.example.org/page-0</loc></url></urlset>"""


def phone(model):
    return f"Mozilla/5.0 (Linux; Android 14; {model}) {WEBKIT} Mobile Safari/537.36"


def ago(days):
    return DAY - timedelta(days=days)


def networks(count, first=0, prefix="11.0"):
    return [f"{prefix}.{first + n}.1" for n in range(count)]


def views(paths, ips, agents=KINDS, at=DAY, host="example.org", referer="-", status=200):
    return [
        f'{host} {ip} [{at:%d/%b/%Y:%H:%M:%S} +0000] "GET {path} HTTP/1.1" {status} 512 '
        f'"{referer}" "{agents[n % len(agents)]}"\n'
        for n, ip in enumerate(ips)
        for path in ([paths] if isinstance(paths, str) else paths)
    ]


def last_day():
    three, nine, ten = networks(3), networks(9), networks(10)
    gateway = [FIREFOX.replace("128", str(100 + n)) for n in range(10)]
    return [
        *views("/ten", ten),
        *views("/nine", nine),
        *views("/one-phone", networks(12), KINDS[:3]),
        *views("/one-household", [f"11.0.0.{n + 1}" for n in range(12)]),
        *views(["/29-days", "/30-days"], networks(5, first=5)),
        *views(TOKEN, ten),
        *views("/unsubscribe/ada@example.com/confirm", ten),
        *(views(f"/blog/2027/post-{n}", [ip], [KINDS[n % 4]])[0] for n, ip in enumerate(ten)),
        *views("/blog/drafts/mine", ten[:1]),
        *views("/guide", ten[:4])
        + views("/guide/", ten[4:7])
        + views("/guide/index.html", ten[7:]),
        *views(["/crawled", "/one-engine", "/one-network", "/not-served", "/map/café/"], ten[:1]),
        *views("/crawled", ["66.249.66.1", "40.77.167.1"], [GOOGLE, BING]),
        *views("/one-engine", ["66.249.66.1", "66.249.67.1"], [GOOGLE]),
        *views("/one-network", ["12.0.0.1", "12.0.0.2"], [GOOGLE, BING]),
        *views("/not-served", ["66.249.66.1", "40.77.167.1"], [GOOGLE, BING], status=404),
        *views("/from-google", nine, referer="https://www.google.com/"),
        *views("/with-bots", nine) + views("/with-bots", networks(5, 50), ["curl/8.5.0"]),
        *views("/with-gateway", nine) + views("/with-gateway", ["13.0.0.1"] * 10, gateway),
        *views(["/listed/a", "/map/other"], ten[:1]),
        *views("/page-0?utm_campaign=spring", ten, referer="https://news.example.net/a?user=ada"),
        *views("/page-0?utm_campaign=for-ada", three, referer="https://wiki.corp.example.com/"),
        *views(PAGES, three, [FIREFOX], host="ada.example.org"),
        *views(PAGES, three, [FIREFOX], host="docs.example.org"),
        *views(PAGES, networks(6), host="shop.example.com"),
        *views(PAGES, networks(6, first=6), KINDS[2:] + KINDS[:2], host="www.shop.example.com"),
        *views(PAGES, networks(3, 20), [phone("Ada Lovelace")]),
        *views(PAGES, networks(10, 30), [phone("Pixel 8")]),
        *views(PAGES, networks(3, prefix="21.0"), [FIREFOX]),
        *views(PAGES, networks(3, prefix="22.0"), [FIREFOX]),
    ]


def month():
    """Each day's lines. The same twelve readers come on all of them, and make the buckets safe."""
    days = {
        ago(40): views(PAGES, networks(3), [FIREFOX], ago(40), "first.example.org"),
        ago(30): views("/30-days", networks(5), at=ago(30)),
        ago(29): views("/29-days", networks(5), at=ago(29)),
        DAY: last_day(),
    }
    return {
        day: lines + (views(PAGES, networks(12), at=day) if day > ago(40) else [])
        for day, lines in days.items()
    }


def settings(folder):
    places = {
        "21.0.0.0/16": ("Asia", "Iran", "IR", "Isfahan", "Natanz"),
        "22.0.0.0/16": ("Europe", "Iceland", "IS", "Westfjords", "Flateyri"),
    }
    writer = MMDBWriter(database_type="Test-City")
    for network, place in places.items():
        writer.insert_network(IPSet([network]), record(*place))
    writer.to_db_file(str(folder / "geo.mmdb"))
    (folder / "sitemap.xml").write_text(SITEMAP)
    return {
        "webrequest_format": FORMAT,
        "geoip_database": folder / "geo.mmdb",
        "sitemap_path": folder / "sitemap.xml",
    }


@cache
def backfill(folder):
    site = Site(folder)
    site.settings = {"public_pages": "/listed/.*"}
    site.write([line for lines in month().values() for line in lines])
    site.run(**settings(site.folder))
    return site


@pytest.fixture
def loaded(tmp_path_factory, site):
    """The month in one backfill, made once and only to be read. `site` restores the environment."""
    return backfill(tmp_path_factory.getbasetemp() / "month")
