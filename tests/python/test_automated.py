"""Clients that claim to be browsers and behave like scripts."""

import json
from datetime import timedelta

import pytest
from support import DAY, FIREFOX

from datadiet.dbt_plugin.project import failures

GOOGLE = "https://www.google.com/"
VERDICTS = """
    select host, ip, rule, sum(view_count)
    from int_automated_clients
    join (
        select distinct period_start, batch, client_id, project as host, ip
        from int_described_requests
    ) using (period_start, batch, client_id)
    group by all
"""


def request(ip, path="/", version=128, days_ago=0, seconds=0, host="own.test", **more):
    at = DAY - timedelta(days=days_ago) + timedelta(hours=1, seconds=seconds)
    return days_ago, (
        f'{host}:443 {ip} - - [{at:%d/%b/%Y:%H:%M:%S} +0000] "GET {path} HTTP/1.1" '
        f'{more.get("status", 200)} 5 "{more.get("referer", "-")}" '
        f'"{FIREFOX.replace("128", str(version))}"\n'
    )


def reader(ip, **fields):
    return [request(ip, **fields), request(ip, "/site.css", **fields)]


def views(ip, count, gap, **fields):
    return [request(ip, seconds=n * gap, **fields) for n in range(count)]


REQUESTS = [
    # Four of five arrivals fetch an asset here, and only three of five on the other site.
    *(line for n in range(4) for line in reader(f"1.0.0.{n}", referer=GOOGLE, days_ago=2)),
    request("1.0.0.4", referer=GOOGLE, days_ago=2),
    *(r for n in range(3) for r in reader(f"1.1.0.{n}", referer=GOOGLE, host="cdn.test")),
    *(request(f"1.1.1.{n}", referer=GOOGLE, host="cdn.test") for n in range(2)),
    *(request(f"1.1.2.{n}", version=50, host="cdn.test") for n in range(3)),
    request("2.0.0.1"),  # A warm cache.
    *(request(f"2.0.1.{n}", version=51) for n in range(3)),
    *(request(f"2.0.2.{n}", version=52) for n in range(2)),  # Too few to judge.
    # One client counts once a day, for 30 days.
    *(request("2.0.3.1", version=53, days_ago=days) for days in (29, 1, 0)),
    *(request("2.0.4.1", version=54, days_ago=days) for days in (30, 1, 0)),
    # Exactly a tenth fetch an asset, and then just under a tenth.
    *(request(f"2.0.5.{n}", version=55, days_ago=1) for n in range(9)),
    *reader("2.0.5.9", version=55, days_ago=1),
    request("2.0.5.10", version=55),
    *views("3.0.0.1", 9, 1),
    *views("3.0.0.2", 11, 2),
    *views("3.0.0.3", 11, 3),
    *views("3.0.0.4", 11, 0),
    *views("3.0.0.5", 800, 60),
    # Its 801 views lie in 24 hours, but not in one day.
    *(request("3.0.0.6", days_ago=1, seconds=23 * 3600 - 60 * n - 1) for n in range(800)),
    request("3.0.0.6"),
    *reader("4.0.0.1"),
    request("4.0.0.1", "/.env", status=404, seconds=5),
    *reader("4.0.0.1", days_ago=1),
    *reader("4.0.0.1", version=127),
]
EXPECTED = {
    *(("own.test", f"2.0.1.{n}", "no_assets", 1) for n in range(3)),
    ("own.test", "2.0.3.1", "no_assets", 1),
    ("own.test", "2.0.5.10", "no_assets", 1),
    ("own.test", "3.0.0.2", "too_fast", 11),
    ("own.test", "3.0.0.6", "too_many", 1),
    ("own.test", "4.0.0.1", "probe", 1),
}


def judge(site, /, **settings):
    dbt = site.in_process({"webrequest_path": site.logs} | settings)
    assert not failures(dbt.invoke("run", "--select", "+automated_views_daily"))
    return set(site.query(VERDICTS))


@pytest.mark.parametrize(
    ("loads", "period"),
    [([range(31)], "day"), ([range(2, 31), [1], [0]], "day"), ([range(1, 31), [0]], "hour")],
    ids=["backfill", "daily", "hourly periods"],
)
def test_each_rule_takes_just_its_clients_however_days_are_loaded(site, loads, period):
    for number, days in enumerate(loads):
        site.write((line for days_ago, line in REQUESTS if days_ago in days), f"{number}.log")
        found = judge(site, webrequest_format="vhost_combined", release_period=period)
    assert found == EXPECTED
    counts = site.query("select rule, sum(view_count) from automated_views_daily group by rule")
    assert dict(counts) == {"no_assets": 5, "too_fast": 11, "too_many": 1, "probe": 1}


def test_a_late_line_changes_no_released_view(site):
    site.write(line for _, line in reader("1.0.0.1"))
    assert not judge(site, webrequest_format="vhost_combined")
    late = [request("1.0.0.1", "/.git/config", status=404), request("1.0.0.1", "/late")]
    site.write((line for _, line in late), "late.log")
    assert judge(site, webrequest_format="vhost_combined") == {("own.test", "1.0.0.1", "probe", 1)}


def test_wikimedias_rules(site):
    def asks(ip, count, gap, **fields):
        common = {"http_status": "200", "content_type": "text/html", "user_agent": FIREFOX}
        common |= {"ip": ip, "uri_host": "en.wikipedia.org", "uri_path": "/wiki/A"}
        times = (DAY + timedelta(seconds=gap * n) for n in range(count))
        return [common | fields | {"dt": f"{at:%Y-%m-%dT%H:%M:%SZ}"} for at in times]

    def diff(ip, title, query="diff=2"):
        return asks(ip, 1, 0, uri_path="/w/index.php", uri_query=f"?title={title}&{query}")

    rows = [
        *asks("1.0.0.1", 801, 100),  # Only the last hour is relabelled.
        *asks("1.0.0.2", 10, 1, http_status="302"),
        *asks("1.0.0.2", 1, 0, uri_host="de.wikipedia.org"),
        *asks("1.0.0.3", 5, 1, http_status="302"),
        *asks("1.0.0.3", 5, 1),
        *asks("1.0.0.4", 101, 30, x_analytics="nocookies=1"),
        *asks("1.0.0.5", 101, 30),
        *asks("1.0.0.6", 10, 60, user_agent="Mozilla/5.0 (X11)"),
        *asks("1.0.0.7", 10, 1, user_agent=f"{FIREFOX} googleweblight"),
        *asks("1.0.0.8", 1, 0),
        *asks("1.0.0.8", 1, 0, uri_path="/.env", http_status="404"),
        *(row for n in range(4) for row in diff(f"2.0.0.{n}", "B")),
        *diff("2.0.0.3", "B", "action=history"),
        *(row for n in range(2) for row in diff(f"2.0.1.{n}", "C")),
    ]
    site.write(json.dumps(row) + "\n" for row in rows)
    found = judge(site, site="wikimedia", webrequest_format="wikimedia_json")
    assert {row[1:] for row in found} == {
        ("1.0.0.1", "too_many", 9),
        ("1.0.0.2", "too_fast", 1),
        ("1.0.0.4", "few_pages", 101),
        ("1.0.0.6", "odd_agent", 10),
        *((f"2.0.0.{n}", "diff_group", 1) for n in range(3)),
    }
