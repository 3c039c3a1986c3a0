"""Every format through the whole pipeline, and what real logs bring."""

import csv
import gzip
import json
import os
import re
from datetime import timedelta

import log_support as logs
import pytest
from log_support import CASES, WRITERS, Request
from support import DAY, FIREFOX, NOW, crowd, line

from datadiet.demo import geo
from python_udfs.errors import DietError


def wikimedia_json(number, **fields):
    request = {"dt": f"{DAY:%Y-%m-%dT%H:%M:%SZ}", "ip": f"11.0.0.{number}", "http_status": "200"}
    request |= {"uri_host": "en.wikipedia.org", "uri_path": "/wiki/A", "content_type": "text/html"}
    return json.dumps(request | {"user_agent": FIREFOX} | fields) + "\n"


def test_one_run_mixes_all_formats_and_each_gives_the_same_pageviews(site, capsys):
    """Each format has a day of its own."""
    expected = []
    for number, (key, writer) in enumerate(WRITERS.items()):
        day = DAY - timedelta(number)
        ips, urls = (f"11.0.{n}.1" for n in range(10)), [f"/p%C3%A9{p}?a=1" for p in range(5)]
        site.write(writer.file([Request(ip, url, day) for ip in ips for url in urls]), key)
        project = "site" if "host" in writer.lacks else "example.org"
        browser = "-" if "user_agent" in writer.lacks else "Firefox"
        expected += [(day, project, "user", browser, f"/pé{p}", 10) for p in range(5)]
    site.run(public_pages="/pé.")
    assert site.query("""
        select period_start, project, agent_type, browser_family, page_title, sum(view_count)
        from pageviews_sanitized group by all order by all
    """) == sorted(expected)
    said = capsys.readouterr().out
    assert "read 4 files as cloudfront, 3 files as fastly" in said
    assert "common has no user agents" in said

    # Stored requests are known by this digest, whichever format read them.
    [(line_id,)] = site.query(
        f"select ('0x' || md5('{logs.combined(Request('11.0.0.1', urls[0], DAY))}')[:15])::bigint"
    )
    assert site.query(f"select count(*) from stg_webrequests where line_id = {line_id}") == [(1,)]


def test_the_sample_logs_need_no_setting(site, capsys):
    for day, name in enumerate(("cloudfront", "iis", "odd_lines")):
        text, at = (CASES / f"{name}.log").read_text(), DAY - timedelta(day)
        site.write(
            text.replace("2027-01-01", f"{at:%F}").replace("01/Jan/2027", f"{at:%d/%b/%Y}"), name
        )
    site.run()
    assert site.query("""
        select sum(view_count), bool_or(os_family = 'Windows' and os_major = '10')
        from pageviews_sanitized where agent_type = 'user'
        group by period_start order by period_start desc
    """) == [(72, True), (72, True), (96, True)]
    titles = site.query("select distinct page_title from pageviews_sanitized")
    assert {("/my page.html",), ("/browse.jspa",)} <= set(titles)
    assert "odd_lines has 1 malformed line. Line 97 does not fit" in capsys.readouterr().out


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


def test_a_few_late_lines_are_no_proxy_until_more_follow(site):
    site.write(crowd())
    site.run()
    probes = [line("::1", "*", at=NOW, method="OPTIONS")] * 30
    site.write([line("127.0.0.1")] * 3 + probes, "late.log")
    site.write([line("11.0.0.1")[:-1] + ' "11.0.0.2"\n'] * 3, "later.log")
    site.run()
    assert sum(site.outcomes().values()) == 72 + 36
    site.write([line("127.0.0.1", "/again")] * 4, "latest.log")
    with pytest.raises(DietError, match=r"latest.log: 4 of 4 new pageviews .*trusted_proxies"):
        site.run()


def test_a_cdn_that_is_logged_as_the_client_stops_the_run(site):
    site.write(
        (CASES / "cloudflare_edge.log").read_text().replace("01/Jan/2027", f"{DAY:%d/%b/%Y}")
    )
    with pytest.raises(DietError, match=r"84 of 84 requests come from a CDN.*CF-Connecting-IP"):
        site.run()
    site.run(trusted_proxies=0)
    assert "published" not in site.outcomes()


def test_unreadable_files_are_left_out_and_tried_again(site):
    later = DAY + timedelta(1)
    site.write(crowd())
    packed = gzip.compress("".join(crowd(at=later) * 200).encode())
    cut = site.write(packed[:-20], "access.log.2.gz")
    strays = {
        "php-fpm.log": ["[01-Jan-2027 10:00:00] NOTICE: secret is running\n"] * 3,
        "compose.log": [f"web-1  | {one}" for one in crowd()],
        "syslog": [f"Jan 12 10:00:00 web1 nginx: {one}" for one in crowd()],
    }
    for name, content in strays.items():
        site.write(content, name)
    with pytest.raises(DietError, match=r"2\.gz is a damaged .* Releases wait") as error:
        site.run()
    for name, content in strays.items():
        assert re.search(rf"{name}: {len(content)} of .* Line 1 does not fit", str(error.value))
    assert "secret" not in str(error.value) and "198.51" not in str(error.value)
    assert site.outcomes() == {"waiting": 72}

    os.utime(cut, (0, 0))
    (site.home / "private/_inputs.json").write_text("")
    with pytest.raises(DietError, match=r"2\.gz is a damaged"):
        site.run()
    assert site.outcomes() == {"published": 72}

    cut.write_bytes(gzip.compress("".join(crowd(at=later)).encode()))
    for name in strays:
        (site.logs / name).unlink()
    site.run()
    assert site.outcomes() == {"published": 144}


@pytest.mark.parametrize(
    ("content", "settings", "cause"),
    [
        (crowd(network="192.168.0"), {}, "trusted_proxies"),
        (crowd() + crowd(3, network="10.0.0", at=NOW), {}, "trusted_proxies"),
        (crowd(), {"trusted_proxies": 1}, "no request has X-Forwarded-For"),
        (crowd(), {"webrequest_format": "caddy"}, "access.log: 72 of 72 lines"),
        ([line("-")] * 3, {}, "no usable client"),
        (crowd(), {"min_ip": 9}, r"Is it min_ips\?"),
        (crowd(), {"geoip_database": __file__}, "not a MaxMind-format file"),
    ],
    ids=range(7),
)
def test_bad_input_stops_the_run_with_its_cause(site, content, settings, cause):
    site.write(content)
    with pytest.raises(DietError, match=cause) as error:
        site.run(**settings)
    assert "198.51" not in str(error.value)
    assert not list(site.home.glob("public/*/[0-9]*.parquet"))


def test_health_checks_without_a_client_do_not_stop_a_proxied_site(site):
    site.write([line("-")] * 80 + crowd())
    site.run(webrequest_format='%{X-Forwarded-For}i %l %u %t "%r" %>s', trusted_proxies=1)
    assert site.outcomes() == {"malformed": 80, "published": 72}


def test_geography_comes_from_the_database(site):
    cities = {geo.address(1, 1): "Berlin", geo.address(6, 1): "Madrid", "203.0.113.1": "Unknown"}
    site.write([line(ip) for ip in [*cities, "2001:db8:2:7::1"]])
    site.run(geoip_database=geo.write(site.folder / "city.mmdb"))
    found = site.query("select ip, split_part(geography, chr(31), 5) from int_described_requests")
    assert dict(found) == cities | {"2001:db8:2:7::/64": "London"}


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
        select split_part(ip, '.', 4)::int, project, language_variant, page_title,
            agent_type = 'spider'
        from int_described_requests where request_kind = 'pageview'
    """)
    found = {number: values for number, *values in found}
    for number, row in enumerate(pageviews):
        expected = [row["project"], row["dialect"], row["page_title"]]
        assert found.get(number, [])[:3] == (expected if row["is_pageview"] == "true" else []), row
    for number, row in enumerate(spiders, len(pageviews)):
        assert found[number][3] == (row["isSpider"] == "true"), row
