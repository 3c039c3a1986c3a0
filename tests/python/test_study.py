import os
import pty
import random
import subprocess
from collections import Counter, defaultdict
from datetime import timedelta

import pytest
from mmdb_writer import MMDBWriter
from netaddr import IPSet
from support import BIN, DAY, NOW, crowd, find, line

from datadiet import cli
from datadiet.report import study
from datadiet.report.scope import Scope

LIMITS = {"ip_user_agent_threshold": 6, "ip_request_threshold": 60, "trusted_proxies": 0}


def firefox(version):
    return f"Mozilla/5.0 (X11; Linux x86_64; rv:{version}.0) Gecko/20100101 Firefox/{version}.0"


def random_views(seed):
    """(IP, page, time, browser version) over two days, with a gateway and a script among them."""
    draw = random.Random(seed)
    views = [("203.0.113.1", "/", DAY, 50 + n) for n in range(6)]
    views += [("203.0.113.2", f"/{n}", DAY, 50) for n in range(60)]
    views += [("203.0.113.2", "/later", DAY + timedelta(hours=1), 50)]
    for version in range(50, 110):
        ips, pages = draw.choice([1, 2, 3, 6, 40]), draw.choice([1, 2, 4, 7, 40])
        for _ in range(draw.choice([1, 5, 12, 90])):
            ip = f"11.{version}.{int(ips * draw.random() ** 4)}.{draw.randrange(2)}"
            at = DAY + timedelta(seconds=draw.randrange(2 * 86400))
            views.append((ip, f"/{draw.randrange(pages)}", at, version))
    return views


def buckets_of(views):
    """For each bucket: its networks, pages, views and the busiest network's views."""
    hours, buckets = defaultdict(list), defaultdict(list)
    for ip, page, at, version in views:
        hours[ip, at.date(), at.hour].append((page, version))
    for (ip, day, _), seen in hours.items():
        if len(seen) < 60 and len({version for _, version in seen}) < 6:
            for page, version in seen:
                buckets[day, version].append((ip.rpartition(".")[0], page))
    return [
        (len(ips), len({page for _, page in seen}), len(seen), max(ips.values()))
        for seen in buckets.values()
        for ips in [Counter(ip for ip, _ in seen)]
    ]


def command(capsys, *arguments, **settings):
    capsys.readouterr()
    status = cli.main(["study", *map(str, arguments), "--vars", str(settings)])
    printed = capsys.readouterr()
    return status, printed.out + printed.err


def test_the_study_equals_a_recount_before_and_after_publishing(site, capsys):
    views = random_views(seed=1)
    log = site.write(line(ip, page, at, firefox(version)) for ip, page, at, version in views)
    buckets = buckets_of(views)
    total = sum(bucket[2] for bucket in buckets)
    assert total <= len(views) - 66

    status, printed = command(capsys, log, **LIMITS)
    assert status == 0 and f"{len(buckets)} buckets and {total:,} requests" in printed
    assert site.outcomes() == {"waiting": len(views)}
    assert [file.name for file in site.home.glob("*/pageviews_*/[0-9]*")] == []

    found = study.conduct(Scope(LIMITS | {"min_ips": 4}))
    for position, unit in enumerate(["ip", "page"]):
        sizes = sorted({b[position] for b in buckets if b[position] <= 10})
        requests = [sum(b[2] for b in buckets if b[position] == size) for size in sizes]
        counts = [sum(b[position] == size for b in buckets) for size in sizes]
        rates = [r / (c * size) for r, c, size in zip(requests, counts, sizes, strict=True)]
        average = sum(rates) / len(rates)
        for n, row in enumerate(found[f"by_{unit}s"]):
            expected = [sizes[n]]
            for values, whole in ((counts, len(buckets)), (requests, total)):
                expected += [values[n], 100 * values[n] / whole, 100 * sum(values[: n + 1]) / whole]
            expected += [rates[n], 100 * (average - rates[n]) / average]
            assert list(row.values()) == pytest.approx(expected)
        assert n + 1 == len(sizes)
        bins = [row for row in found["distribution"] if row["unit"] == unit]
        assert sum(row["request_count"] for row in bins) == total
        for row in bins:
            within = range(row["smallest_size"], row["largest_size"] + 1)
            assert row["bucket_count"] == sum(b[position] in within for b in buckets)
    grid = {(row["min_ips"], row["min_pages"]): row for row in found["grid"]}
    assert [pair for pair, row in grid.items() if row["is_in_force"]] == [(4, 5)]
    for (min_ips, min_pages), row in grid.items():
        assert row["unsafe_view_count"] == sum(
            views
            for ips, pages, views, top in buckets
            if ips < min_ips or pages < min_pages or top > 0.8 * views
        )

    site.run(**LIMITS, min_ips=4)
    assert study.conduct(Scope(LIMITS | {"min_ips": 4})) == found
    published = site.query("select view_count, * exclude (page_title) from pageviews_sanitized")
    untouched = sum(row[0] for row in published if "Redacted" not in row)
    assert untouched == total - grid[4, 5]["unsafe_view_count"]


def test_which_periods_are_studied(site, capsys, monkeypatch):
    settings = {"release_delay_hours": 24}
    log = site.write(crowd(ips=3, at=NOW))
    assert "still open" in command(capsys, log, **settings)[1]

    site.write(crowd(ips=4) + crowd(ips=5, at=DAY + timedelta(days=1)), "older.log")
    printed = command(capsys, site.logs, **settings)[1]
    assert "2 of 3 days" in printed and "2 buckets and 54 requests" in printed
    assert "still open" not in printed
    assert "1 bucket and 24 requests" in command(capsys, "--to", DAY.date(), **settings)[1]
    monkeypatch.setattr(study, "MOST_REQUESTS", 10)
    assert "1 bucket and 30 requests" in command(capsys, **settings)[1]
    assert "no pageviews of users with full geography" in command(capsys, "--full-geography")[1]


def test_full_geography_keeps_only_users_located_to_a_city(site, capsys):
    def named(name, **more):
        return {"names": {"en": name}, **more}

    country = {"continent": named("Europe"), "country": named("France", iso_code="FR")}
    city = {"subdivisions": [named("Brittany")], "city": named("Brest")}
    geo = MMDBWriter(database_type="GeoIP2-City")
    geo.insert_network(IPSet(["198.51.0.0/16"]), country | city)
    geo.insert_network(IPSet(["203.0.0.0/16"]), country)
    geo.to_db_file(str(site.folder / "geo.mmdb"))
    log = site.write(
        crowd(ips=2) + crowd(ips=3, network="203.0.113") + crowd(ips=4, agent="Googlebot/2.1")
    )
    everyone = command(capsys, log, geoip_database=str(site.folder / "geo.mmdb"))[1]
    assert "3 buckets and 54 requests" in everyone
    assert "1 bucket and 12 requests" in command(capsys, "--full-geography")[1]


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        ([], {}, "has never been run"),
        ([], {"min_ips": "1; drop"}, "min_ips must be a whole number"),
        (["--from", "2020-02-02", "--to", "2020-02-01"], {}, "is after --to"),
        (["--samples", "3"], {}, "only to a terminal"),
    ],
)
def test_refusals(site, capsys, arguments, settings, message):
    status, printed = command(capsys, *arguments, **settings)
    assert status == 1 and message in printed


def test_samples_reach_the_terminal_and_nothing_else(site):
    site.write([line("198.51.100.1", "/ada-diagnosis"), line("198.51.101.1", "/red%1B[31m")])
    screen, terminal = pty.openpty()
    subprocess.run(
        [BIN / "datadiet", "study", site.logs, "--samples", "2"],
        stdout=terminal,
        cwd=site.folder,
        check=True,
    )
    os.close(terminal)
    shown = b""
    while b"more than one network\r\n  -" not in shown:
        shown += os.read(screen, 65536)
    os.close(screen)
    assert rb"/ada-diagnosis, /red\x1b[31m" in shown and b"\x1b" not in shown

    refusal = site.call("dbt", "show", "--select", "study_pages_together", succeeds=False)
    assert "These rows are personal" in refusal
    assert "bucket_count" in site.call("dbt", "show", "--select", "study_by_ips")
    assert find("study_pages_together", site.folder / "dbt")
    holders = {file.relative_to(site.folder).parts[:3] for file in find("ada-diag", site.folder)}
    assert {path[:2] for path in holders} == {("logs", "access.log"), ("home", "private")}
