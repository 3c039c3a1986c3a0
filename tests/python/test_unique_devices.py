import random
import shutil
from collections import Counter
from datetime import timedelta
from functools import partial

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import DAY, FIREFOX, Site, crowd, line

from datadiet.demo import geo
from datadiet.inputs.log_formats import COMBINED
from datadiet.inputs.webrequests import REFINED_REQUIRED
from python_udfs.errors import DietError

COOKIES = {"webrequest_format": f'$host {COMBINED} "$x_analytics"'}
MONTH = (DAY.replace(day=1) - timedelta(days=1)).replace(day=1)
OLD = "WMF-Last-Access=01-Jan-2020"
BOTH = f"{OLD};WMF-Last-Access-Global=2020-01-01"
SYSTEMS = ("X11; Linux x86_64", "Windows NT 10.0", "Macintosh; Intel Mac OS X 14.5", "X11; FreeBSD")
AGENTS = [FIREFOX.replace("X11; Linux x86_64", system) for system in SYSTEMS]


def request(ip, field, host="example.org", **details):
    return f'{host} {line(ip, **details).rstrip()} "{field}"\n'


def returning(count, network="198.51.100", field=OLD, **details):
    """Devices that each have a network of their own, and enough kinds to make their host known."""
    first, _, last = network.rpartition(".")
    return [
        request(f"{first}.{n + 1}.{last}", field, **{"agent": AGENTS[n % 4]} | details)
        for n in range(count)
    ]


def counts(site, table="int_daily_devices", by="project", where="true"):
    """By default the exact counts, of which the public marts show a rounding."""
    rows = site.query(
        f"select {by}, sum(uniques_underestimate), sum(uniques_offset) from {table} "
        f"where country_code is not null and {where} group by 1"
    )
    return {key: (underestimate, offset) for key, underestimate, offset in rows}


def change(site, table, columns):
    for file in site.home.glob(f"*/{table}/[0-9]*.parquet"):
        rows = pq.read_table(file)
        changed = duckdb.from_arrow(rows).select(f"* replace ({columns})").to_arrow_table()
        pq.write_table(changed.cast(rows.schema), file)


def simulate_month(seed, size=300):
    """Each kind of device reads its own host. Returns the log, and who came on which days."""
    draw, lines, truth = random.Random(seed), [], Counter()
    agents = [FIREFOX.replace("128", str(version)) for version in range(20, 140)]
    for kind in ("returning", "new", "refusing", "gateway-returning", "gateway-new"):
        for n in range(size):
            ip = "203.0.113.1" if kind.startswith("gateway") else f"198.51.{n // 200}.{n % 200}"
            cookie = MONTH - timedelta(days=draw.randint(1, 4)) if "returning" in kind else None
            agent = draw.choice(agents)
            truth[kind, None] += 1
            for day in sorted(draw.sample(range(28), min(28, int(draw.paretovariate(1.2))))):
                at = MONTH + timedelta(days=day, seconds=draw.randrange(86400))
                truth[kind, at.day] += 1
                for view in range(min(20, int(draw.paretovariate(1.2)))):
                    field = f"WMF-Last-Access={cookie:%d-%b-%Y}" if cookie else "nocookies=1"
                    lines.append(request(ip, field, kind, at=at, agent=agent, path=f"/{view}"))
                    cookie = None if kind == "refusing" else at
    return lines, truth


def test_a_simulated_month(site):
    lines, truth = simulate_month(seed=1)
    # A gateway alone is one IP, and so withheld: two neighbours a day lift it over the floor.
    gateways = ("gateway-returning", "gateway-new")
    for host in gateways:
        for day in range(28):
            field = f"WMF-Last-Access={MONTH + timedelta(days=day - 1):%F}"
            lines += returning(2, "192.0.2", field, host=host, at=MONTH + timedelta(days=day))
    site.write(lines)
    urls = "".join(f"<url><loc>https://{kind}/</loc></url>" for kind in {k for k, _ in truth})
    (sitemap := site.folder / "sitemap.xml").write_text(f"<urlset>{urls}</urlset>")
    site.settings |= {"min_devices": 1, "max_ip_share": 1, "ipv4_prefix": 32}
    site.run(**COOKIES, sitemap_path=sitemap)
    found = Counter()
    for table, day in (("daily", "day(period_start)"), ("monthly", "null")):
        for host, key, count in site.query(
            f"select project, {day}, count(*) from int_{table}_devices group by all"
        ):
            found[host, key] = count - 2 * (host in gateways)

    exact = [key for key in truth if key[0] in ("returning", "new", "gateway-returning")]
    assert [found[key] for key in exact] == [truth[key] for key in exact]

    def share(kind, days):
        return round(sum(found[kind, d] for d in days) / sum(truth[kind, d] for d in days), 2)

    shares = [
        share(kind, days) for kind in ("refusing", "gateway-new") for days in (range(32), [None])
    ]
    assert shares == [0.59, 0.38, 0.97, 0.09], "docs/unique-devices.md states these"
    assert site.gate() == set()


def test_cookie_spellings_bots_and_redirects(site):
    fields = {
        "iso": "WMF-Last-Access=2020-01-01",
        "corrupt": "WMF-Last-Access=31-Feb-2020",
        "future": "WMF-Last-Access=01-Jan-2999",
        "today": f"WMF-Last-Access={DAY:%d-%b-%Y}",
        "unlogged": "-",
    }
    lines = []
    for host, field in fields.items():
        lines += returning(25, host=host) + returning(5, "192.0.2", field, host=host)
    site.write(
        lines
        + returning(30, host="bots", agent="Googlebot/2.1")
        + returning(30, field="https=1", host="other-keys")
        + returning(30, "100.1.1", host="office")
        + returning(30, "100.2.1", host="scripts")
        + returning(30, "100.2.1", host="scripts", path="/.env", status=404)
        + returning(25, field=BOTH, host="a.example.co.uk")
        + returning(4, "192.0.2", BOTH, host="b.example.co.uk", status=301)
    )
    site.run(**COOKIES, ignored_networks=["100.1.0.0/16"])
    expected = {"iso": 30, "corrupt": 30, "future": 25, "today": 25, "unlogged": 25}
    expected["a.example.co.uk"] = 25
    assert counts(site) == {host: (count, 0) for host, count in expected.items()}
    families = counts(site, "unique_devices_by_family_daily", "project_family")
    assert families == {"example.co.uk": (29, 0)}


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    """A home with one case for each project. A country has the address of each of its requests."""

    def networks(count, first):
        return [f"{first}.0.{n}.1" for n in range(count)]

    def gateway(count, first):
        return [f"{first}.1.0.{n}" for n in range(count)]

    cases = {
        "pools": {
            "ES": gateway(20, 11) + networks(5, 11),
            "FR": networks(24, 12),
            "PT": gateway(20, 13) + gateway(20, 14),
        },
        "withholds": {"ES": networks(33, 11), "FR": networks(20, 12), "PT": networks(4, 13)},
        "repeats": {"ES": networks(3, 11) * 10},
        "dominated": {"ES": gateway(41, 11) + networks(10, 11)},
        "protects": {"ES": networks(30, 11), "IR": networks(40, 12), "FR": networks(7, 13)},
    }
    rows = [
        {
            "ts": MONTH + timedelta(minutes=n),
            "client_ip": ip,
            "user_agent": FIREFOX,
            "is_pageview": True,
            "agent_type": "user",
            "access_method": "desktop",
            "pageview_info": {"project": f"en.{case}"},
            "geocoded_data": {"country_code": country},
            "x_analytics_map": dict(cookie.split("=") for cookie in BOTH.split(";")),
        }
        for case, countries in cases.items()
        for country, ips in countries.items()
        for n, ip in enumerate(ips)
    ]
    cookieless = {"client_ip": "15.0.0.1", "x_analytics_map": {"nocookies": "1"}}
    rows.append(rows[0] | cookieless)
    site = Site(tmp_path_factory.mktemp("counted"))
    pq.write_table(pa.Table.from_pylist(rows, pa.schema(REFINED_REQUIRED)), site.logs / "a.parquet")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DATADIET_HOME", str(site.home))
        site.run(site="wikimedia", webrequest_format="wikimedia_parquet")
    return site


@pytest.fixture
def copied(site, counted):
    shutil.copytree(counted.home, site.home)
    return site


def device_failures(site, **settings):
    return {name for name in site.gate(**settings) if "device" in name}


@pytest.mark.parametrize("period", ["daily", "monthly"])
def test_rows_meet_the_floors_and_public_ones_are_rounded(counted, period):
    public = f"unique_devices_{period}"
    assert counts(counted, public, "project[4:] || ' ' || country_code") == {
        "pools ES": (25, 0),
        "pools Redacted": (65, 0),
        "withholds ES": (35, 0),
        "protects ES": (30, 0),
        "protects Redacted": (45, 0),
    }
    assert counted.query(
        f"select distinct uniques_estimate - uniques_underestimate - uniques_offset from {public}"
    ) == [(0,)]
    family = f"unique_devices_by_family_{period}"
    assert counts(counted, family, "project_family || ' ' || country_code") == {
        "pools ES": (25, 1),
        "pools Redacted": (64, 0),
        "withholds ES": (33, 0),
        "protects ES": (30, 0),
        "protects IR": (40, 0),
    }


FLOORS = {f"{p}_{k}devices_meet_floors" for p in ("daily", "monthly") for k in ("", "family_")}


@pytest.mark.parametrize("stricter", [{"min_devices": 27}, {"min_ips": 8}, {"max_ip_share": 0.7}])
def test_each_floor_can_fail(copied, stricter):
    assert device_failures(copied, **stricter) == FLOORS


def test_raised_floors_spare_earlier_releases(copied):
    stricter = {"min_devices": 27, "min_ips": 8, "max_ip_share": 0.7}
    assert copied.gate(**stricter, thresholds_since=DAY.date()) == set()


def test_the_gate_finds_exact_counts_one_client_and_unknown_sites(copied):
    change(copied, "unique_devices_daily", "33 as uniques_underestimate, 33 as uniques_estimate")
    change(copied, "unique_devices_monthly", "1 as uniques_offset")
    change(copied, "unique_devices_by_family_daily", "uniques_estimate + 1 as uniques_estimate")
    change(copied, "int_daily_devices", "1 as client_key")
    change(copied, "int_monthly_family_devices", "'ada' as project_family")
    change(copied, "int_monthly_devices", "'ada.' || project as project")
    assert device_failures(copied) == {
        "daily_devices_equal_their_private_rows",
        "monthly_devices_equal_their_private_rows",
        "daily_family_devices_equal_their_release",
        "monthly_family_devices_equal_their_release",
        "daily_devices_meet_floors",
        "monthly_device_families_are_known",
        "monthly_device_projects_are_known",
    }


def test_the_audit_refuses_requests_counted_as_clients(site):
    site.write([one for n in range(10) for one in returning(3, path=f"/{n}")])
    site.edit_project("macros/devices/releases.sql", "count(distinct client_key)", "count(*)")
    printed = site.call("dbt", "run", succeeds=False, webrequest_path=site.logs, **COOKIES)
    assert "The audit refused int_daily_devices: daily_devices_meet_floors" in printed
    assert counts(site, "unique_devices_daily") == {}


def test_a_month_is_counted_from_the_first_day_of_its_logs(site):
    def seen(day):
        return f"WMF-Last-Access={MONTH + timedelta(days=day):%F}"

    def on(day, *arguments, **details):
        return returning(*arguments, at=MONTH + timedelta(days=day), **details)

    # The global cookie is added in the middle of day 16, between a device's two views.
    added = on(16, 40, "11.0.1", seen(15)) + on(16, 40, "11.0.1", seen(16), path="/again")
    added += on(16, 1, "11.0.1", f"{seen(16)};WMF-Last-Access-Global={MONTH + timedelta(16):%F}")
    forged = [on(15, 30, "13.0.1", host=f"ada-{n}.example.net")[n] for n in range(30)]
    site.write(on(15, 34, "11.0.1") + on(15, 40, "11.0.1", seen(3))[34:] + added + forged)
    site.run(**COOKIES)
    month = {"example.org": (40, 0), "Redacted": (30, 0)}
    assert counts(site, "unique_devices_monthly") == month
    assert counts(site, "unique_devices_by_family_daily", "project_family") == {
        "example.org": (40, 0)
    }

    # These devices were counted when they came back, so the earlier days cannot add to the month.
    for day in (2, 3):
        site.write(on(day, 40, "11.0.1"), f"day-{day}.log")
        site.run(**COOKIES)
    assert counts(site, "unique_devices_monthly") == month
    assert counts(
        site, "unique_devices_daily", "day(period_start)", "project != 'Redacted'"
    ) == dict.fromkeys((3, 4, 16, 17), (40, 0))


def test_supplements_stand_alone_and_add_only_unseen_clients(site, capsys):
    cookieless = {"field": "nocookies=1", "at": MONTH}
    site.write(returning(30, **cookieless))
    site.run(**COOKIES)
    again = returning(30, path="/again", **cookieless)
    site.write(again + returning(24, "192.0.2", **cookieless), "late.log")
    site.run(**COOKIES)
    assert counts(site) == {"example.org": (0, 30)}
    site.write(again + returning(25, "203.0.113", **cookieless), "later.log")
    site.run(**COOKIES)
    assert counts(site) == counts(site, "unique_devices_monthly") == {"example.org": (0, 55)}
    assert "No unique devices" not in capsys.readouterr().out
    assert site.gate() == set()


def test_logs_without_the_cookie_publish_nothing_and_say_why(site, capsys):
    site.write(crowd(ips=40))
    site.run(retention_days=7)
    assert counts(site) == {}
    assert "last-access cookie field" in capsys.readouterr().out


def test_short_retention_is_refused_before_anything_expires(site):
    site.write(returning(30, at=MONTH))
    with pytest.raises(DietError, match="retention_days must be at least 35"):
        site.run(**COOKIES, retention_days=34)
    site.age(days=2)
    with pytest.raises(DietError, match="retention_days must be at least 35"):
        site.run(**COOKIES, retention_days=1)
    assert site.query("select count(*) from stg_webrequests") == [(30,)]


def test_a_month_that_lost_days_to_expiry_is_not_published(site, capsys):
    first = (MONTH - timedelta(days=40)).replace(day=1)
    site.write(returning(30, at=first) + returning(30, "192.0.2", at=first + timedelta(days=20)))
    site.call("dbt", "run", "--select=+int_device_requests", webrequest_path=site.logs, **COOKIES)
    site.age(days=2)
    (site.logs / "access.log").unlink()
    site.run(**COOKIES, retention_days=(DAY - first).days)
    assert counts(site) == {"example.org": (30, 0)}
    assert counts(site, "unique_devices_monthly") == {}
    assert f"leaves out {first:%Y-%m}: some of its days expired" in capsys.readouterr().out


def test_a_client_is_one_whatever_country_it_is_located_in(site):
    refusers = partial(returning, 30, "198.18.8", "nocookies=1")
    site.write(returning(30) + refusers())
    site.run(**COOKIES, release_delay_hours=700)
    site.write(refusers(path="/again"), "later.log")
    site.run(**COOKIES, geoip_database=geo.write(site.folder / "city.mmdb"))
    assert counts(site) == {"example.org": (30, 0)}


def test_a_month_without_the_global_cookie_has_no_family_count(site):
    newcomers = returning(2, "192.0.2", "nocookies=1", at=MONTH + timedelta(days=1))
    site.write(returning(30, at=MONTH) + newcomers)
    site.run(**COOKIES)
    assert counts(site, "int_monthly_devices") == {"example.org": (30, 2)}
    assert counts(site, "unique_devices_by_family_monthly", "project_family") == {}
