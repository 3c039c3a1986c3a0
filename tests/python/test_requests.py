"""What one request is: its kind, page, project, referrer and network."""

import ipaddress
import json
from datetime import timedelta
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import DAY, FIREFOX, Site, find

from datadiet.dbt_plugin.project import failures
from datadiet.inputs.log_formats import COMBINED
from datadiet.inputs.webrequests import MAP
from python_udfs.functions.addresses import canonical_ip

CASES = Path(__file__).parent / "cases"
FORMAT = f'$host {COMBINED} "$sent_http_content_type" "$http_sec_purpose" "$http_cf_ipcountry"'
HTML = {"content_type": "text/html; charset=utf-8"}
SEARCH, MEDIA, AI = (f"external ({n})" for n in ("search engine", "media sites", "AI chatbot"))

# A request, and its title if it is a pageview, or else its kind.
KINDS = [
    ({"path": "/about?token=hunter2"}, "/about"),
    ({"path": "/guide/Index.HTML"}, "/guide/"),
    ({"path": "/index.php?p=3"}, "/"),
    ({"path": "/reindex.html"}, "/reindex.html"),
    ({"path": "/browse.jspa;jsessionid=hunter2?id=1"}, "/browse.jspa"),
    ({"path": "/caf%C3%A9+%2541"}, "/café+%41"),
    ({"path": "/bad%FF%zz"}, "/bad\ufffd%zz"),
    ({"path": "/releases/1.2"}, "/releases/1.2"),
    ({"path": "/images/"}, "/images/"),
    ({"path": "/api/overview.html"}, "/api/overview.html"),
    ({"path": "/api/overview"} | HTML, "/api/overview"),
    ({"path": "/learn/node.js"} | HTML, "/learn/node.js"),
    ({"path": "/healthy-eating"}, "/healthy-eating"),
    ({"path": "/site.CSS?v=2"}, "asset"),
    ({"path": "/image/60844/productModel/200x200"}, "asset"),
    ({"path": "/p/7", "content_type": "image/webp"}, "asset"),
    ({"path": "/resize?format=webp"}, "asset"),
    ({"path": "/_next/image?url=a"}, "asset"),
    ({"path": "/blog/feed/"}, "feed"),
    ({"path": "/?flav=rss20"}, "feed"),
    ({"path": "/news", "content_type": "application/atom+xml"}, "feed"),
    ({"path": "/static/manual.pdf"}, "download"),
    ({"path": "/tool-1.2.tar.gz"}, "download"),
    ({"path": "/get/7", "content_type": "application/pdf"}, "download"),
    ({"path": "/get/8", "status": 206}, "download"),
    ({"path": "/site.access", "size": 48_000_000}, "download"),
    ({"path": "/robots.txt"}, "other"),
    ({"path": "/api/session"}, "other"),
    ({"path": "/healthz"} | HTML, "other"),
    ({"path": "/.well-known/change-password"} | HTML, "other"),
    ({"path": "/wp-admin/admin-ajax.php"} | HTML, "other"),
    ({"path": "/wp-login.php"} | HTML, "other"),
    ({"path": "/poll/7"}, "other"),
    ({"path": "/search?ajax=1"}, "other"),
    ({"path": "/wp-login.php", "status": 404}, "probe"),
    ({"path": "/.env"} | HTML, "probe"),
    ({"path": "/.git/config"}, "probe"),
    ({"path": "/gone", "status": 404}, "page"),
    ({"path": "/form", "method": "POST"}, "page"),
    ({"path": "/next", "purpose": "prefetch;prerender"}, "page"),
]
# A referrer, and its class, listed name and unlisted host.
REFERERS = [
    ("-", "none", None, None),
    ("https://www.example.org/a", "internal", None, None),
    ("HTTP://Docs.Example.org:8080", "internal", None, None),
    ("https://notexample.org/", "external", None, "notexample.org"),
    ("https://example.org.spam.test/", "external", None, "example.org.spam.test"),
    ("https://me:hunter2@www.blog.test./hunter2?hunter2", "external", None, "blog.test"),
    ("https://blog.test?q=hunter2", "external", None, "blog.test"),
    ("https://blog.test/?from=https://google.com/", "external", None, "blog.test"),
    ("http://203.0.113.9/start", "external", None, None),
    ("https://www.google.co.uk/search?q=hunter2", SEARCH, "Google", None),
    ("android-app://com.google.android.googlequicksearchbox/", SEARCH, "Google", None),
    ("https://google.spammer.test/", "external", None, "google.spammer.test"),
    ("https://search.portal.test/", SEARCH, None, "search.portal.test"),
    ("https://elasticsearch.test/", "external", None, "elasticsearch.test"),
    ("android-app://com.google.android.gm/", "external", "Gmail", None),
    ("https://gemini.google.com/", AI, "Gemini", None),
    ("https://t.co/abc", MEDIA, "Twitter", None),
    ("https://microsoft.co/", "external", None, "microsoft.co"),
    ("android-app://com.reddit.frontpage", MEDIA, "Reddit", None),
    ("http://intranet/hunter2", "unknown", None, None),
    ("www.google.com", "unknown", None, None),
    ("file:///home/hunter2/a.html", "unknown", None, None),
]


def request(ip, path="/", host="example.org", referer="-", status=200, at=DAY, **more):
    fields = {"method": "GET", "content_type": "-", "purpose": "-", "country": "-", "size": 500}
    fields |= more
    return (
        f'{host} {ip} - - [{at:%d/%b/%Y:%H:%M:%S} +0000] "{fields["method"]} {path} HTTP/1.1" '
        f'{status} {fields["size"]} "{referer}" "{FIREFOX}" '
        f'"{fields["content_type"]}" "{fields["purpose"]}" "{fields["country"]}"\n'
    )


def load(site, /, **settings):
    """Run as far as the requests' descriptions, which is much quicker than a whole run."""
    dbt = site.in_process({"webrequest_path": site.logs} | settings)
    assert not failures(dbt.invoke("run", "--select", "+int_page_requests"))


def by_ip(site, columns):
    rows = site.query(f"select ip, {columns} from int_described_requests")
    return {ip: tuple(values) for ip, *values in rows}


@pytest.fixture(scope="module")
def described(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("requests"))
    own = "https://www.example.org"
    hostless = {"host": "-", "at": DAY + timedelta(days=2)}
    site.write(
        [
            *(request(f"11.0.0.{n}", **fields) for n, (fields, _) in enumerate(KINDS)),
            *(request(f"12.0.0.{n}", referer=case[0]) for n, case in enumerate(REFERERS)),
            request("13.0.0.1", "/?a=hunter2&utm_campaign=spring+sale%21", host="WWW.Example.org"),
            request("13.0.0.2", "/gone", referer=f"{own}/a%20b/index.html?hunter2", status=404),
            request("13.0.0.3", "/gone", referer="https://blog.test/hunter2", status=404),
            request("13.0.0.4", country="de"),
            *(request("13.0.0.5", f"/{n}.png") for n in range(3)),
            request("13.0.0.6", referer="https://blog.test/hunter2", **hostless),
            request("13.0.0.7", "/post", referer="https://news.test/", **hostless),
            request("13.0.0.8", "/hot.png", referer="https://news.test/", **hostless),
            request("13.0.0.9", "/about", referer="https://deep.test/post", **hostless),
            request("13.0.0.10", "/gone", referer="https://deep.test/post", status=404, **hostless),
            request("13.0.0.11", "/site.css", referer="https://styled.test/", **hostless),
            request("13.0.0.12", "/about", referer="https://styled.test/", **hostless),
        ]
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DATADIET_HOME", str(site.home))
        load(site, webrequest_format=FORMAT, not_pages="^/poll/|[?&]ajax=")
    return site


def test_pages_are_told_from_other_requests(described):
    found = by_ip(described, "if(request_kind = 'pageview', page_title, resource_kind)")
    assert [(case, *found[f"11.0.0.{n}"]) for n, (case, _) in enumerate(KINDS)] == KINDS


def test_referrers_are_classed(described):
    found = by_ip(described, "referer_class, referer_name, referer_host")
    assert [(case[0], *found[f"12.0.0.{n}"]) for n, case in enumerate(REFERERS)] == REFERERS


def test_without_a_host_the_requests_tell_the_sites_own_referrers(described):
    found = by_ip(described, "referer_class, referer_host, referer_path")
    assert [found[f"13.0.0.{n}"] for n in (6, 7, 9, 10, 12)] == [
        ("external", "blog.test", None),
        ("external", "news.test", None),
        ("internal", None, None),
        (None, None, "/post"),
        ("internal", None, None),
    ]


def test_project_campaign_country_and_broken_links(described):
    found = by_ip(described, "project, campaign, referer_path, geography")
    assert found["13.0.0.1"][:2] == ("example.org", "spring sale!")
    assert [found[ip][2] for ip in ("13.0.0.2", "13.0.0.3")] == ["/a b/", None]
    assert found["13.0.0.4"][3].startswith("DE\x1fEurope\x1fGermany\x1fUnknown")


def test_a_clients_assets_share_a_row(described):
    assert by_ip(described, "request_count, bytes_sent, path")["13.0.0.5"] == (3, 1500, None)


def test_no_query_and_no_path_of_another_site_is_stored(described):
    assert find("spring sale", described.home)
    assert not find("hunter2", described.home)


def test_made_up_logs_give_their_right_answers(site):
    """Each on a day of its own. The ignored range holds two of the twelve readers."""
    expected = {"nextjs": 72, "prefetch": 72, "index_pages": 84, "cloudflare_edge": 84}
    for number, name in enumerate(expected):
        day = f"{DAY - timedelta(days=number):%d/%b/%Y}"
        lines = (CASES / f"{name}.log").read_text().replace("01/Jan/2027", day).splitlines()
        site.write([line + ("\n" if name == "prefetch" else ' "-"\n') for line in lines], name)
    site.run(
        webrequest_format=f'{COMBINED} "$http_sec_purpose"',
        trusted_proxies=0,
        ignored_networks=["240.0.2.0/23", "2001:db8::1"],
    )
    views = site.query("""
        select count(*) from int_described_requests
        where request_kind = 'pageview' and agent_type = 'user'
        group by period_start order by period_start desc
    """)
    assert views == [(count,) for count in expected.values()]
    assert site.outcomes()["wrong_ip"] == 2 * (6 + 6 + 7)
    assert site.outcomes()["withheld"] == expected["cloudflare_edge"]
    assert site.query("select distinct reason from int_wrong_ips") == [("ignored_network",)]


@pytest.mark.parametrize(("ipv4", "ipv6"), [(24, 48), (19, 57), (32, 64)])
def test_two_ips_share_a_network_just_when_they_share_its_prefix(site, ipv4, ipv6):
    dbt = site.in_process({"ipv4_prefix": ipv4, "ipv6_prefix": ipv6})
    [compiled] = dbt.invoke("compile", "--inline", "select ip, {{ network('ip') }} from ips")
    starts = [ipaddress.ip_address(a) for a in ("11.1.11.1", "1.0.0.0", "2001:db8::", "fd00::")]
    addresses = [a + (1 << bit + a.max_prefixlen // 128 * 64) for a in starts for bit in range(28)]
    prefixes = {4: ipv4, 6: ipv6}
    expected = {
        canonical_ip(str(a)): ipaddress.ip_network((a, prefixes[a.version]), strict=False)
        for a in [*starts, *addresses]
    }
    expected |= dict.fromkeys(["162.158.10.20", "104.16.0.1", "2a06:98c7:1::/64"], "Cloudflare")
    expected |= dict.fromkeys(["pc1.isp.example", "pc2.isp.example"], "isp")
    expected |= {"151.101.0.1": "Fastly", "162.160.0.1": "past Cloudflare", "laptop": "laptop"}
    with duckdb.connect() as db:
        db.register("ips", pa.table({"ip": list(expected)}))
        found = db.sql(compiled.node.compiled_code).fetchall()
    pairs = {(network, expected[ip]) for ip, network in found}
    assert len(pairs) == len({network for _, network in found}) == len(set(expected.values()))


WIKI_TITLES = [
    ("Special:Search/hunter2", "-", "Special:Search"),
    ("special:search/a/hunter2", "-", "special:search"),
    ("Spezial:Suche/hunter2", "-", "Spezial:Suche"),
    ("Maalum:Tafuta/hunter2", "special=Search", "Maalum:Tafuta"),
    ("Maalum:Tafuta/hunter2", "ns=-1", "Maalum:Tafuta"),
    ("AC/DC", "ns=0", "AC/DC"),
    ("Special_relativity/History", "-", "Special_relativity/History"),
]
WIKI_REFERERS = {
    "https://de.m.wikivoyage.org/wiki/A": "internal",
    "https://wikipedia.org.test/": "external",
    "http://.org/": "unknown",
    "https://mail.google.com/": SEARCH,
    "https://www.mysearch.test/": SEARCH,
    "https://research.test/": "external",
    "https://t.me/a": "external",
    "https://claude.ai/": AI,
}


def test_a_wikis_special_pages_and_referrers(site):
    common = {"dt": f"{DAY:%Y-%m-%dT%H:%M:%SZ}", "http_status": "200", "user_agent": FIREFOX}
    common |= {"uri_host": "en.wikipedia.org", "uri_path": "/wiki/A", "content_type": "text/html"}
    cases = [{"uri_path": f"/wiki/{title}", "x_analytics": flag} for title, flag, _ in WIKI_TITLES]
    cases += [{"referer": referer} for referer in WIKI_REFERERS]
    site.write(json.dumps(common | c | {"ip": f"11.0.0.{n}"}) + "\n" for n, c in enumerate(cases))
    load(site, site="wikimedia", webrequest_format="wikimedia_json")
    found = by_ip(site, "page_title, referer_class")
    titles, classes = zip(*(found[f"11.0.0.{n}"] for n in range(len(cases))), strict=True)
    assert list(titles[: len(WIKI_TITLES)]) == [title for *_, title in WIKI_TITLES]
    assert list(classes[len(WIKI_TITLES) :]) == list(WIKI_REFERERS.values())
    assert not find("hunter2", site.home)


def test_refined_rows_lose_the_words_of_a_special_page_too(site):
    def maps(entries):
        return pa.array([list(entry.items()) for entry in entries], MAP)

    count = len(WIKI_TITLES)
    same = {"ts": DAY, "user_agent": FIREFOX, "is_pageview": True, "agent_type": "user"}
    same |= {"access_method": "desktop", "referer": "https://www.bing.com/search?q=hunter2"}
    flags = ({} if flag == "-" else dict([flag.split("=")]) for _, flag, _ in WIKI_TITLES)
    columns = {name: [value] * count for name, value in same.items()} | {
        "client_ip": [f"11.0.0.{n}" for n in range(count)],
        "pageview_info": maps({"page_title": title} for title, *_ in WIKI_TITLES),
        "x_analytics_map": maps(flags),
        "geocoded_data": maps([{}] * count),
        "user_agent_map": maps([{}] * count),
    }
    pq.write_table(pa.table(columns), site.logs / "hour.parquet")
    load(site, site="wikimedia", webrequest_format="wikimedia_parquet")
    found = site.query("select page_title, referer_name from stg_webrequests order by ip")
    assert found == [(title, "Bing") for *_, title in WIKI_TITLES]
    assert not find("hunter2", site.home)
