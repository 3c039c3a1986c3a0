import random
from collections import Counter
from datetime import timedelta
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from support import DAY, FIREFOX, crowd, line

from datadiet.demo import geo
from datadiet.inputs.log_formats import COMBINED
from datadiet.inputs.webrequests import REFINED_REQUIRED
from python_udfs.errors import DietError

COOKIES = {"webrequest_format": f'$host {COMBINED} "$x_analytics"'}
MONTH = (DAY.replace(day=1) - timedelta(days=1)).replace(day=1)
OLD = "WMF-Last-Access=01-Jan-2020"


def request(ip, field, host="example.org", **details):
    return f'{host} {line(ip, **details).rstrip()} "{field}"\n'


def returning(count, network="198.51.100", field=OLD, **details):
    return [request(f"{network}.{n + 1}", field, **details) for n in range(count)]


def counts(site, mart="unique_devices_daily", by="project"):
    rows = site.query(
        f"select {by}, sum(uniques_underestimate), sum(uniques_offset) from {mart} group by 1"
    )
    return {key: (underestimate, offset) for key, underestimate, offset in rows}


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
    site.run(**COOKIES, min_devices=1)
    found = Counter()
    for mart, day in (("daily", "day(period_start)"), ("monthly", "null")):
        for host, key, count in site.query(
            f"select project, {day}, uniques_estimate from unique_devices_{mart}"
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
    assert site.gate(min_devices=1) == set()


def test_cookie_spellings_bots_and_redirects(site):
    both = f"{OLD};WMF-Last-Access-Global=2020-01-01"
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
        + returning(25, field=both, host="a.example.co.uk")
        + returning(4, "192.0.2", both, host="b.example.co.uk", status=301)
    )
    site.run(**COOKIES)
    expected = {"iso": 30, "corrupt": 30, "future": 25, "today": 25, "unlogged": 25}
    expected["a.example.co.uk"] = 25
    assert counts(site) == {host: (count, 0) for host, count in expected.items()}
    families = counts(site, "unique_devices_by_family_daily", "project_family")
    assert families == {"example.co.uk": (29, 0)}


def test_small_countries_pool_and_the_floors_can_fail(site):
    countries = {  # devices and IPs
        "a.wikipedia": {"ES": (25, 3), "FR": (24, 9), "PT": (40, 2)},
        "b.wikipedia": {"ES": (30, 30), "FR": (20, 20), "PT": (4, 4)},
    }
    rows = [
        {
            "ts": MONTH + timedelta(seconds=n),
            "client_ip": f"198.51.{ord(country[0])}.{n % ips}",
            "user_agent": FIREFOX,
            "is_pageview": True,
            "agent_type": "user",
            "access_method": "desktop",
            "pageview_info": {"project": project},
            "geocoded_data": {"country_code": country},
            "x_analytics_map": {"WMF-Last-Access": "01-Jan-2020"},
        }
        for project, sizes in countries.items()
        for country, (devices, ips) in sizes.items()
        for n in range(devices)
    ]
    pq.write_table(pa.Table.from_pylist(rows, pa.schema(REFINED_REQUIRED)), site.logs / "a.parquet")
    site.run(webrequest_format="wikimedia_parquet")
    expected = {"a ES": (25, 0), "a Redacted": (64, 0), "b ES": (30, 0)}
    for mart in ("unique_devices_daily", "unique_devices_monthly"):
        assert counts(site, mart, "project[1] || ' ' || country_code") == expected

    stricter = {"min_devices": 26, "min_ips": 4}
    failed = {name for name in site.gate(**stricter) if "devices" in name}
    assert failed == {f"{p}_devices_have_{s}" for p in ("daily", "monthly") for s in stricter}
    assert site.gate(**stricter, thresholds_since=DAY.date()) == set()


@pytest.mark.parametrize("period", ["daily", "monthly"])
def test_each_recount_fails_when_its_mart_is_changed(site, period):
    site.write(returning(30, field=f"{OLD};WMF-Last-Access-Global=2020-01-01", at=MONTH))
    site.run(**COOKIES)
    failing = set()
    for mart, check in {
        "public/unique_devices": "devices_equal_their_private_rows",
        "retained/unique_devices_by_family": "family_devices_equal_their_release",
    }.items():
        for file in site.home.glob(f"{mart}_{period}/*/*.parquet"):
            rows = pq.read_table(file)
            column = rows.schema.get_field_index("uniques_estimate")
            more = pc.add(rows[column], 1)
            pq.write_table(rows.set_column(column, rows.field(column), more), file)
        failing.add(f"{period}_{check}")
        assert site.gate() == failing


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
    assert counts(site, "unique_devices_monthly") == {"example.org": (30, 2)}
    assert counts(site, "unique_devices_by_family_monthly", "project_family") == {}
