import random
import shutil
from datetime import timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from plain_sanitizer import View, release
from support import DAY, FIREFOX, crowd, line

from datadiet.store.build import Build

GEOGRAPHY = ("continent", "country", "subdivision", "city")
CLIENT = ("os_family", "os_major", "os_minor", "browser_family", "browser_major")
MAP = pa.map_(pa.string(), pa.string())
IPHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Version/17.5 Mobile/15E148 Safari/604.1"
)


def random_views(generator):
    def skewed(count):
        return int(count * generator.random() ** 3)

    def path(prefix, *widths):
        steps = [str(skewed(width)) for width in widths]
        return tuple(prefix + "".join(steps[: depth + 1]) for depth in range(len(steps)))

    views, readers = [], generator.choice([8, 60, 400])
    for _ in range(readers):
        values = (("desktop", "mobile web")[skewed(2)],), path("G", 2, 3, 2, 4), path("O", 3, 3, 2)
        values += path("B", 3, 4), path("A", 2), path("D", 4), path("Z", 2)
        network = skewed(readers * 3)
        who = f"11.{network // 256}.{network % 256}.{skewed(3)}", str(values[2:])
        kind = f"p{skewed(3)}", "spider" if generator.random() < 0.1 else "user"
        for _ in range(1 + skewed(25)):
            views.append(View(*who, generator.randrange(2), *kind, f"/{skewed(40)}", values))
    return views


def witnesses(views):
    """A person for each project and client, which makes them known under `min_page_ips: 1`."""
    distinct = {(view.project, view.values[2:]): view for view in views}.values()
    return [
        view._replace(ip=f"12.{n // 256}.{n % 256}.1", agent_type="user")
        for n, view in enumerate(distinct)
    ]


def as_webrequest(view, day):
    (access,), geography, system, browser, (app,), (device,), (carrier,) = view.values
    return {
        "ts": day + timedelta(hours=view.hour),
        "client_ip": view.ip,
        "user_agent": view.agent,
        "is_pageview": True,
        "agent_type": view.agent_type,
        "access_method": access,
        "pageview_info": {
            "project": view.project,
            "language_variant": "default",
            "page_title": view.page,
        },
        "geocoded_data": dict(zip(GEOGRAPHY, geography, strict=True), country_code=geography[1]),
        "user_agent_map": dict(
            zip(CLIENT, system + browser, strict=True), wmf_app_version=app, device_family=device
        ),
        "x_analytics_map": {"zero": carrier},
    }


@pytest.mark.parametrize("seed", range(2))
def test_the_sql_follows_the_plain_rules(site, seed):
    generator = random.Random(seed)
    settings = {
        "site": ["generic", "wikimedia", "generic"][seed],
        "min_ips": [3, 2, 6][seed],
        "min_pages": [5, 1, 24][seed],
        "max_ip_share": [0.8, 0.5, 1][seed],
        "min_page_ips": 1,
        "ip_user_agent_threshold": 10 - 3 * seed,
        "ip_request_threshold": 30,
    }
    days = {DAY - timedelta(days=n): random_views(generator) for n in range(6)}
    days[DAY - timedelta(days=6)] = witnesses([view for views in days.values() for view in views])
    rows = [as_webrequest(view, day) for day, views in days.items() for view in views]
    columns = {
        name: pa.array([row[name] for row in rows], MAP if isinstance(value, dict) else None)
        for name, value in rows[0].items()
    }
    pq.write_table(pa.table(columns), site.logs / "hour.parquet")

    site.run(webrequest_format="wikimedia_parquet", release_period="day", **settings)

    fields = ", ".join((*GEOGRAPHY, *CLIENT, "app_version", "device_family", "zero_carrier"))
    found = site.query(
        f"select period_start, project, agent_type, access_method, {fields}, sum(view_count) "
        "from pageviews_sanitized group by all"
    )
    expected, rescues = {}, 0
    for day, views in days.items():
        released, count = release(views, settings)
        expected |= {(day, *bucket): views for bucket, views in released.items()}
        rescues += count
    assert {row[:-1]: row[-1] for row in found} == expected
    assert rescues
    assert any(row[3] == "Redacted" for row in found) == (settings["site"] == "generic")
    assert site.gate(**settings) == set()


def test_the_edges_of_each_rule(site):
    def views(ips, pages, each=1):
        return [(ip, f"/{page}") for ip in ips for page in range(pages) for _ in range(each)]

    three, many = ["11.0.0.1", "11.0.1.1", "11.0.2.1"], [f"11.1.{n}.1" for n in range(10)]
    cases = {
        "one IP": (views(three[:1], 9), {"withheld": 9}),
        "exactly the thresholds": (views(three, 5), {"published": 15}),
        "one IP short": (views(three[:2], 5), {"withheld": 10}),
        "one page short": (views(three, 4), {"withheld": 12}),
        "one /24": (views([f"11.0.0.{n}" for n in range(9)], 5), {"withheld": 45}),
        "one /48": (views([f"2001:db8:0:{n}::1" for n in range(9)], 5), {"withheld": 45}),
        "a network with 90 of 100 views": (
            views([f"11.0.0.{n}" for n in range(9)], 10) + views(three[1:], 5),
            {"withheld": 100},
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


def test_two_readers_on_phones_are_counted_and_the_seed_sets_the_rounds(site):
    def computers():
        """Three that merge into a safe bucket long before the last round."""
        agents = [FIREFOX.replace("128", f"12{n}") for n in range(3)]
        return [one for n, a in enumerate(agents) for one in crowd(1, 5, f"11{n}.0.1", agent=a)]

    safe = crowd(network="12.0.1")
    site.write(safe + computers() + crowd(2, 3, "13.0.1", agent=IPHONE))
    site.edit_project("seeds/generalization_patterns.csv", ",7,7,generic,", ",8,8,generic,")

    site.call("dbt", "run", webrequest_path=site.logs)

    assert dict(
        site.query("select access_method, sum(view_count) from pageviews_sanitized group by 1")
    ) == {"desktop": 72, "Redacted": 21}


def test_published_files_do_not_show_the_order_of_requests(site):
    days = 2
    lines = [one for n in range(days) for one in crowd(pages=200, at=DAY + timedelta(days=n))]
    orders = []
    for seed in (1, 2):
        random.Random(seed).shuffle(lines)
        site.write(lines)
        site.run()
        files = sorted(site.home.glob("retained/pageviews_sanitized/**/*.parquet"))
        orders.append([title for file in files for title in pq.read_table(file)["page_title"]])
        shutil.rmtree(site.home)
    assert len(orders[0]) == 200 * days
    assert orders[0] == orders[1]


def test_clients_that_differ_only_in_their_versions_stay_apart_with_no_vote(site, monkeypatch):
    def edge(minor, version):
        system = f"iPhone; CPU iPhone OS 18_{minor} like Mac OS X"
        return f"Mozilla/5.0 ({system}) Version/17.0 EdgiOS/{version}.0.2903.68 Mobile/15E148"

    agents = [edge(minor, version) for minor in range(8) for version in range(130, 140)]
    site.write([one for n, a in enumerate(agents) for one in crowd(3, 5, f"11.0.{n}", agent=a)])
    written, folder = [], Build.folder
    monkeypatch.setattr(
        Build, "folder", lambda b, *n: written.append(b.model.name) or folder(b, *n)
    )
    site.run(min_page_ips=3)
    assert "int_placements" in written
    assert "int_votes" not in written
    assert site.query(
        "select distinct os_minor, browser_major from pageviews_sanitized order by all"
    ) == [(str(minor), str(version)) for minor in range(8) for version in range(130, 140)]


def test_the_top_browser_of_a_real_log_keeps_its_share(site, outside):
    site.run(webrequest_path=outside / "access.log")
    users = "where agent_type = 'user'"
    [(browser, truth)] = site.query(f"""
        select browser_family, count(*) / sum(count(*)) over () as share
        from int_released_views join int_clients using (client_key)
        {users} and outcome != 'wrong_ip' group by 1 order by share desc limit 1
    """)
    views = dict(
        site.query(
            f"select browser_family, sum(view_count) from pageviews_sanitized {users} group by 1"
        )
    )
    total = sum(views.values())
    print(browser, truth, views[browser] / total, views[browser] / (total - views["Redacted"]))
    assert views[browser] / total == pytest.approx(truth, abs=0.05)
    assert views[browser] / (total - views["Redacted"]) == pytest.approx(truth, abs=0.05)
