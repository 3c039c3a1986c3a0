"""Every format, and what real logs bring."""

import csv
import gzip
import json
import lzma
from datetime import timedelta

import pytest
from support import DAY, FIREFOX, NOW, crowd, line

from datadiet.demo import geo
from python_udfs.errors import DietError

TIME = f"{DAY + timedelta(hours=2):%d/%b/%Y:%H:%M:%S} +0200"
SECONDS = (DAY - DAY.replace(1970, 1, 1)).total_seconds()
NGINX = "$time_iso8601|$host|$remote_addr|$request_method|$request_uri|$status|$http_user_agent"
APACHE = r'LogFormat "%{Host}i %a %l %u %t \"%m %U%q %H\" %>s %b %D \"%{User-Agent}i\"" mine'
FORMATS = {
    "combined": lambda ip, url: (
        f'{ip} - a b [{TIME}] "GET {url} HTTP/1.1" 200 - "-" "{FIREFOX}" "-" 0.003'
    ),
    "common": lambda ip, url: f'{ip} - - [{TIME}] "GET {url} HTTP/1.0" 304 0',
    "vhost_combined": lambda ip, url: f"Example.org:443 {line(ip, url)}",
    NGINX: lambda ip, url: (
        f"{DAY:%Y-%m-%d}T01:00:00+01:00|example.org|{ip}|GET|{url}|200|{FIREFOX}"
    ),
    APACHE: lambda ip, url: (
        f'example.org {ip} - - [{TIME}] "GET {url} HTTP/1.1" 200 5 17 "{FIREFOX}"'
    ),
    "%a %{%Y-%m-%dT%H:%M:%S%z}t %m https://%V%U%q %>s %{User-Agent}i %D": lambda ip, url: (
        f"{ip} {DAY:%Y-%m-%d}T01:00:00+0100 GET https://example.org{url} 200 {FIREFOX} 17"
    ),
    "caddy": lambda ip, url: json.dumps(
        {
            "ts": SECONDS + 0.25,
            "status": 200,
            "request": {"remote_ip": ip, "method": "GET", "host": "example.org", "uri": url}
            | {"headers": {"User-Agent": [FIREFOX]}},
            "resp_headers": {"Content-Type": ["text/html; charset=utf-8"]},
        }
    ),
}


def wikimedia_json(number, **fields):
    request = {"dt": f"{DAY:%Y-%m-%dT%H:%M:%SZ}", "ip": f"11.0.0.{number}", "http_status": "200"}
    request |= {"uri_host": "en.wikipedia.org", "uri_path": "/wiki/A", "content_type": "text/html"}
    return json.dumps(request | {"user_agent": FIREFOX} | fields) + "\n"


@pytest.mark.parametrize("name", FORMATS, ids=range(len(FORMATS)))
def test_each_format_gives_the_same_pageviews(site, name):
    requests = [(f"11.0.0.{n}", f"/p%C3%A9{p}?utm_source=rss") for n in range(10) for p in range(5)]
    site.write([FORMATS[name](*request).rstrip() + "\n" for request in requests])
    site.run(webrequest_format=name)
    project = "site" if name in ("combined", "common") else "example.org"
    browser = "-" if name == "common" else "Firefox"
    assert site.query("""
        select period_start, project, agent_type, browser_family, page_title, view_count
        from pageviews_sanitized order by all
    """) == [(DAY, project, "user", browser, f"/pé{p}", 10) for p in range(5)]


def test_what_real_logs_bring(site):
    pageviews = {
        line("11.0.0.1", "http://example.org/absolute?x"): ("11.0.0.1", "/absolute"),
        line("11.0.0.2", "/100%/%zz%41"): ("11.0.0.2", "/100%/%zzA"),
        line("11.0.0.3", r"/caf\xC3\xA9"): ("11.0.0.3", "/café"),
        line("11.0.0.4", "/%FF"): ("11.0.0.4", "/\ufffd"),
        line("11.0.0.5", r"/\"q\"", agent=r"a \"b\" c\\"): ("11.0.0.5", '/"q"'),
        line("Host.Example.ORG.", "/v1.2"): ("host.example.org", "/v1.2"),
        line("2001:0DB8:0:0:1:2:3:4", "/a.html", agent="-"): ("2001:db8::/64", "/a.html"),
        line("[2001:db8:0:1::5]:443", "/b", status=304): ("2001:db8:0:1::/64", "/b"),
        line("011.000.000.006", "/bytes", agent="INVALID"): ("11.0.0.6", "/bytes"),
    }
    others = [
        line("11.0.0.9", p) for p in ("/a.CSS", "/robots.txt", "/feed/", "/?feed=rss2", "/a.woff2")
    ]
    others += [
        line("11.0.0.9", status=404),
        line("11.0.0.9", method="POST"),
        line("11.0.0.9", status="-"),
    ]
    others.append(line("11.0.0.9").replace("GET / HTTP/1.1", "-"))
    malformed = [
        line("-"),
        line("11.0.0.300"),
        line("11.0.0.9")[:-30] + "\n",
        line("11.0.0.9", at=NOW + timedelta(hours=26)),
        line("11.0.0.9").replace(f"{DAY:%d/%b}", "31/Feb"),
    ]
    text = "\ufeff" + "\n \n".join([*pageviews, *others, *malformed]).replace("\n", "\r\n")
    site.write(gzip.compress(text.encode().replace(b"INVALID", b"\xff\x80\x00")), "access.log.1")
    site.write(b"", "empty.log")
    site.write(["2027/01/01 00:00:00 [notice] 1#1: start worker\n"] * 9, "error.log.1")

    site.run()

    found = site.query("select ip, page_title from stg_webrequests where request_kind = 'pageview'")
    assert sorted(found) == sorted(pageviews.values())
    outcomes = site.outcomes()
    assert (outcomes["not_pageview"], outcomes["malformed"]) == (len(others), len(malformed))
    assert site.gate() == set()


@pytest.mark.parametrize("line_end", ["\r", "\r\n"])
def test_other_line_ends(site, line_end):
    site.write([one.replace("\n", line_end) for one in crowd()])
    site.run()
    assert site.outcomes() == {"published": 72}


def test_proxies_must_be_declared_and_hops_count_from_the_right(site):
    chains = ["11.0.0.1, 10.0.0.7", "9.9.9.9,11.0.0.2,10.0.0.7", "11.0.0.3", "-"]
    site.write([line("11.0.0.4")[:-1] + f' "{chain}"\n' for chain in chains])
    with pytest.raises(DietError, match=r"access.log: 3 of 4 .*trusted_proxies"):
        site.run()
    site.run(trusted_proxies=2)
    assert site.query("select ip from stg_webrequests order by 1") == [
        (f"11.0.0.{n}",) for n in range(1, 5)
    ]


def test_a_move_behind_a_proxy_is_noticed_in_a_growing_file(site):
    site.write(crowd())
    site.run(release_delay_hours=700)
    site.write(crowd() + crowd(ips=3, network="10.0.0"))
    with pytest.raises(DietError, match=r"access.log: 18 of 18 new .*trusted_proxies"):
        site.run()
    assert site.outcomes() == {"waiting": 72}


def test_a_servers_own_probes_are_no_proxy(site):
    site.write(crowd())
    site.run()
    site.write(crowd() + [line("::1", "*", at=NOW, method="OPTIONS")] * 9)
    site.run()
    assert site.outcomes() == {"published": 72, "not_pageview": 9}


def test_each_forwarding_header_in_a_caddy_log_is_a_hop(site):
    entry = json.loads(FORMATS["caddy"]("10.0.0.1", "/"))
    entry["request"]["headers"]["X-Forwarded-For"] = ["11.0.0.1", "104.16.0.1"]
    site.write([json.dumps(entry) + "\n"])
    site.run(webrequest_format="caddy", trusted_proxies=2)
    assert site.query("select ip from stg_webrequests") == [("11.0.0.1",)]


@pytest.mark.parametrize(
    ("content", "settings", "cause"),
    [
        (crowd(network="192.168.0"), {}, "trusted_proxies"),
        ([f"example.org {one}" for one in crowd()], {}, "access.log: 72 of 72 lines"),
        ([f"web-1  | {one}" for one in crowd()], {}, "access.log: 72 of 72 lines"),
        ([f"Jan 12 10:00:00 web1 nginx: {one}" for one in crowd()], {}, "72 of 72 lines"),
        (crowd() + crowd(3, network="10.0.0", at=NOW), {}, "trusted_proxies"),
        (crowd(), {"trusted_proxies": 1}, "no request has X-Forwarded-For"),
        (crowd(), {"webrequest_format": "caddy"}, "access.log: 72 of 72 lines"),
        (crowd(), {"webrequest_format": "wikimedia_parquet"}, "access.log is not a Parquet file"),
        (gzip.compress("".join(crowd()).encode())[:-20], {}, "access.log is a damaged"),
        (crowd(), {"webrequest_format": "$remote_addr $status"}, "does not log the time"),
        (crowd(), {"webrequest_path": "nowhere/*.log"}, r"matches no file: nowhere/\*.log"),
        (lzma.compress("".join(crowd()).encode()), {}, "access.log is compressed with xz"),
        ([line("-")] * 3, {}, "no usable client"),
        (crowd(), {"min_ips": 1}, "min_ips must be a whole number from 2"),
        (crowd(), {"min_ip": 9}, r"Is it min_ips\?"),
        (crowd(), {"public_pages": "(?=a)"}, "public_pages must be a regular expression"),
        (crowd(), {"geoip_database": __file__}, "not a MaxMind-format file"),
    ],
    ids=range(17),
)
def test_bad_input_stops_the_run_with_its_cause(site, content, settings, cause):
    site.write(content)
    with pytest.raises(DietError, match=cause) as error:
        site.run(**settings)
    assert "198.51.100" not in str(error.value)
    assert not list(site.home.glob("public/*/*/*.parquet"))


def test_health_checks_without_a_client_do_not_stop_a_proxied_site(site):
    site.write([line("-")] * 80 + crowd())
    site.run(webrequest_format='%{X-Forwarded-For}i %l %u %t "%r" %>s', trusted_proxies=1)
    assert site.outcomes() == {"malformed": 80, "published": 72}


def test_geography_comes_from_the_database(site):
    networks = {"198.18.8": "Berlin", "198.18.48": "Madrid", "203.0.113": "Unknown"}
    lines = [one for network in networks for one in crowd(network=network)]
    lines += [line(f"2001:db8:2:{n}::1", f"/page-{n}") for n in range(6)]
    site.write(lines)
    site.run(geoip_database=geo.write(site.folder / "city.mmdb"))
    assert dict(site.query("select city, sum(view_count) from pageviews_sanitized group by 1")) == {
        **dict.fromkeys(networks.values(), 72),
        "London": 6,
    }


def test_wikimedia_rules(site):
    cases = [
        (
            {"uri_host": "de.m.wikipedia.org", "uri_path": "/wiki/A%20b+c"},
            ("de.wikipedia", "A_b+c"),
        ),
        ({"uri_path": "/w/index.php", "uri_query": "?title=A+b&x=1"}, ("en.wikipedia", "A_b")),
        ({"uri_path": "//wiki//A", "uri_query": "?curid=1"}, ("en.wikipedia", "A")),
        ({"x_analytics": "special=Login;special=Search"}, ("en.wikipedia", "A")),
        ({"x_analytics": "preview=0"}, None),
        ({"uri_query": "?veaction=edit"}, None),
        ({"uri_host": "doc.wikimedia.org"}, None),
        ({"uri_host": "query.wikidata.org"}, None),
        ({"user_agent": "WikipediaApp/7.1 (iOS)"}, None),
    ]
    site.write([wikimedia_json(n, **fields) for n, (fields, _) in enumerate(cases)])
    site.run(webrequest_format="wikimedia_json", site="wikimedia")
    found = site.query(
        "select project, page_title from stg_webrequests "
        "where request_kind = 'pageview' order by ip"
    )
    assert found == [expected for _, expected in cases if expected]


def test_wikimedias_own_labels(site, outside):
    def read(name):
        with (outside / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    pageviews, spiders = read("wikimedia_pageviews.csv"), read("wikimedia_spiders.csv")
    rows = [row | {"x_analytics": row["x_analytics_header"]} for row in pageviews] + spiders
    site.write([wikimedia_json(n, **row) for n, row in enumerate(rows)])
    site.run(webrequest_format="wikimedia_json", site="wikimedia")
    found = site.query("""
        select split_part(ip, '.', 4)::int, project, language_variant, page_title, is_spider
        from stg_webrequests join int_user_agents using (user_agent) where request_kind = 'pageview'
    """)
    found = {number: values for number, *values in found}
    for number, row in enumerate(pageviews):
        expected = [row["project"], row["dialect"], row["page_title"]]
        assert found.get(number, [])[:3] == (expected if row["is_pageview"] == "true" else []), row
    for number, row in enumerate(spiders, len(pageviews)):
        assert found[number][3] == (row["isSpider"] == "true"), row
