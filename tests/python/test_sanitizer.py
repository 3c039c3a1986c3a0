import random
import shutil
from collections import Counter
from datetime import timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from plain_sanitizer import View, publish
from support import DAY, FIREFOX, crowd, find, line

GEOGRAPHY = ("continent", "country", "subdivision", "city")
CLIENT = ("os_family", "os_major", "os_minor", "browser_family", "browser_major", "device_family")
MAP = pa.map_(pa.string(), pa.string())


def random_views(generator):
    def skewed(count):
        return int(count * generator.random() ** 3)

    def path(prefix, *widths):
        steps = [str(skewed(width)) for width in widths]
        return tuple(prefix + "".join(steps[: depth + 1]) for depth in range(len(steps)))

    views, readers = [], generator.choice([5, 60, 400])
    for _ in range(readers):
        values = path("G", 2, 3, 2, 4), path("O", 3, 3, 2), path("B", 3, 4), path("D", 4)
        values += path("A", 2), path("Z", 2)
        ip = skewed(readers * 3)
        who = f"11.0.{ip // 256}.{ip % 256}", str(values[1:])
        kind = f"p{skewed(3)}", "spider" if generator.random() < 0.1 else "user"
        for _ in range(1 + skewed(14)):
            views.append(View(*who, generator.randrange(2), *kind, f"/{skewed(40)}", values))
    return views


def as_webrequest(view, day):
    geography, system, browser, device, app, carrier = view.values
    return {
        "ts": day + timedelta(hours=view.hour),
        "client_ip": view.ip,
        "user_agent": view.agent,
        "is_pageview": True,
        "agent_type": view.agent_type,
        "access_method": "desktop",
        "pageview_info": {"project": view.project, "page_title": view.page},
        "geocoded_data": dict(zip(GEOGRAPHY, geography, strict=True)),
        "user_agent_map": dict(
            zip((*CLIENT, "wmf_app_version"), system + browser + device + app, strict=True)
        ),
        "x_analytics_map": {"zero": carrier[0]},
    }


@pytest.mark.parametrize("seed", range(3))
def test_the_sql_follows_the_plain_rules(site, seed):
    generator = random.Random(seed)
    settings = {
        "min_ips": [3, 2, 6][seed],
        "min_pages": [5, 1, 24][seed],
        "max_ip_share": [0.8, 0.5, 1][seed],
        "min_page_ips": [10, 3, 5][seed],
        "ip_user_agent_threshold": 10 - 3 * seed,
        "ip_request_threshold": 30,
    }
    days = {DAY - timedelta(days=n): random_views(generator) for n in range(6)}
    rows = [as_webrequest(view, day) for day, views in days.items() for view in views]
    columns = {
        name: pa.array([row[name] for row in rows], MAP if isinstance(value, dict) else None)
        for name, value in rows[0].items()
    }
    pq.write_table(pa.table(columns), site.logs / "hour.parquet")

    site.run(webrequest_format="wikimedia_parquet", **settings)

    fields = ", ".join((*GEOGRAPHY, *CLIENT, "app_version", "zero_carrier"))
    found = site.query(
        f"select period_start, project, agent_type, {fields}, page_title, view_count "
        "from pageviews_sanitized"
    )
    expected = Counter()
    for day, views in days.items():
        for (project, agent_type, values, title), count in publish(views, settings).items():
            expected[day, project, agent_type, *sum(values, ()), title] = count
    assert {row[:-1]: row[-1] for row in found} == expected
    assert any("Redacted" in row[3:-2] for row in found)
    assert site.gate(**settings) == set()


def test_the_edges_of_each_rule(site):
    def views(ips, pages, each=1):
        return [(ip, f"/{page}") for ip in ips for page in range(pages) for _ in range(each)]

    three, many = ["11.0.0.1", "11.0.0.2", "11.0.0.3"], [f"11.0.1.{n}" for n in range(10)]
    cases = {
        "one IP": (views(three[:1], 9), {"withheld": 9}),
        "exactly the thresholds": (views(three, 5), {"published": 15}),
        "one IP short": (views(three[:2], 5), {"withheld": 10}),
        "one page short": (views(three, 4), {"withheld": 12}),
        "a phone rotating in its /64": (
            views([f"2001:db8::{n}:1" for n in range(9)], 5),
            {"withheld": 45},
        ),
        "one IP, spelled three ways": (
            views(["11.0.0.1", "::ffff:11.0.0.1", "::FFFF:b00:1"], 5),
            {"withheld": 15},
        ),
        "98 of 100 views": (views(three[:1], 49, 2) + views(three[1:], 1), {"withheld": 100}),
        "exactly the largest share": (views(three[:1], 8) + views(three[1:], 1), {"published": 10}),
        "999 requests": (views(three[:1], 999), {"withheld": 999}),
        "1000 requests": (
            views(three[:1], 1000) + views(many, 5),
            {"wrong_ip": 1000, "published": 50},
        ),
    }
    days = {
        name: DAY - timedelta(days=n) for n, name in enumerate([*cases, "no pageview", "agents"])
    }
    lines = [line(ip, path, days[name]) for name, (seen, _) in cases.items() for ip, path in seen]
    lines.append(line("11.0.0.1", "/site.css", days["no pageview"]))
    for ip, agents in (("11.0.0.1", 10), ("11.0.0.2", 9)):
        lines += [line(ip, "/", days["agents"], f"{FIREFOX} {n}") for n in range(agents)]
    site.write(lines)

    site.run()

    found = {name: {} for name in days}
    for day, outcome, count in site.query("from request_accounting"):
        found[next(name for name in days if days[name] == day)][outcome] = count
    assert found == {name: outcomes for name, (_, outcomes) in cases.items()} | {
        "no pageview": {"not_pageview": 1},
        "agents": {"wrong_ip": 10, "withheld": 9},
    }
    assert sorted(site.query("select reason from int_wrong_ips")) == [
        ("too_many_requests",),
        ("too_many_user_agents",),
    ]
    assert site.gate() == set()


def test_a_title_shows_only_when_enough_people_saw_it_or_it_is_public(site):
    site.write(
        crowd()
        + [line(f"198.51.100.{n + 1}", "/reset/TOKEN9") for n in range(9)]
        + [line(f"203.0.113.{n}", "/reset/TOKEN9", agent="Googlebot/2.1") for n in range(20)]
        + [line(f"198.51.100.{n + 1}", "/ten?session=QUERY7#FRAGMENT") for n in range(10)]
        + [line("198.51.100.1", "/docs/rare"), line("198.51.100.1", "/users/ada/docs/x")]
    )

    site.run(public_pages="/docs/.*")

    titles = dict(
        site.query("select page_title, sum(view_count) from pageviews_sanitized group by 1")
    )
    assert titles == {f"/page-{n}": 12 for n in range(6)} | {
        "/ten": 10,
        "/docs/rare": 1,
        "Redacted": 10,
    }
    assert not find("TOKEN9", site.home / "public", site.home / "retained")
    assert not find("QUERY7", site.home)
    assert site.gate(public_pages="/docs/.*") == set()
    assert site.gate() == {"titles_have_min_page_ips"}


@pytest.mark.parametrize("days", [1, 2])
def test_published_files_do_not_show_the_order_of_requests(site, days):
    lines = [one for n in range(days) for one in crowd(pages=200, at=DAY + timedelta(days=n))]
    orders = []
    for seed in (1, 2):
        random.Random(seed).shuffle(lines)
        site.write(lines)
        site.run()
        files = sorted(site.home.glob("public/pageviews_sanitized/*/*.parquet"))
        orders.append([title for file in files for title in pq.read_table(file)["page_title"]])
        shutil.rmtree(site.home)
    assert len(orders[0]) == 200 * days
    assert orders[0] == orders[1]


def test_clients_that_differ_only_in_their_versions_stay_apart(site):
    def edge(minor, version):
        system = f"iPhone; CPU iPhone OS 18_{minor} like Mac OS X"
        return f"Mozilla/5.0 ({system}) Version/17.0 EdgiOS/{version}.0.2903.68 Mobile/15E148"

    agents = [edge(minor, version) for minor in range(8) for version in range(130, 140)]
    site.write([one for n, a in enumerate(agents) for one in crowd(3, 5, f"11.0.{n}", agent=a)])
    site.run()
    assert site.query(
        "select distinct os_minor, browser_major from pageviews_sanitized order by all"
    ) == [(str(minor), str(version)) for minor in range(8) for version in range(130, 140)]
