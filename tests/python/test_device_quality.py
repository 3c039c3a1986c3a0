import re
from datetime import timedelta

import pyarrow as pa
import pyarrow.parquet as pq
from support import DAY, find

from datadiet.dbt_plugin.project import PROJECT
from datadiet.demo.visits import KINDS, Simulation, write_days

TABLES = ("int_flagged_devices", "int_clean_visits", "app_quality_daily", "device_quality_daily")
REASONS = {
    "new_ids": "unreliable_app",
    "constant_id": "unreliable_app",
    "too_many_apps": "too_many_apps",
    "short_lived": "short_lived",
    "random_ids": "random_ids",
}
START = DAY - timedelta(days=12)


def run(site, folder="visits", **settings):
    site.run(device_visits_path=site.folder / folder, **settings)


def write(site, visits, name="visits.csv"):
    (site.folder / "visits").mkdir(exist_ok=True)
    rows = [f"{device},{app},{START + timedelta(seconds=at)}\n" for device, app, at in visits]
    (site.folder / "visits" / name).write_text("".join(["device_id,app_id,visited_at\n", *rows]))


def regular(days):
    return [("regular", "news", day * 86400 + at) for day in days for at in (0, 86399)]


def tables(site, names=TABLES):
    return {name: site.query(f"from {name} order by all") for name in names}


def test_each_pattern_finds_its_own_and_spares_people(site):
    days, seed = 10, 31415
    write_days(site.folder / "visits", Simulation(120_000, days, seed), DAY)
    run(site)
    # A short life at the edge of the data is pending, so only the middle days can show it.
    middle = f"period_start between '{DAY - timedelta(days - 3)}' and '{DAY - timedelta(4)}'"
    for kind, reason in REASONS.items():
        [(recall,)] = site.query(f"""
            select count(flags.device_id) / count(*) from int_device_days
            left join (
                select distinct period_start, device_id from int_flagged_devices
                where reason = '{reason}' and verdict != 'pending'
            ) as flags using (period_start, device_id)
            where device_id like '{KINDS.index(kind)}%'
            and {middle if kind == "short_lived" else True}
        """)
        print(kind, recall)
        assert recall >= 0.95, kind
    [(people, rejected)] = site.query("""
        select count(*), avg((device_id in (
            select device_id from int_flagged_devices where verdict = 'rejected'
        ))::int)
        from (select device_id from int_device_days group by 1 having count(*) > 1)
        where device_id like '0%'
    """)
    print(people, rejected)
    assert people >= 100_000
    assert rejected < 0.005
    ordinary_apps = "select distinct verdict from app_quality_daily where app_id like '%example%'"
    assert site.query(ordinary_apps) == [("passed",)]


def test_days_one_by_one_end_like_one_run_and_weeks_equal_a_plain_count(site):
    # The weeks are counted in blocks of 28 days, and these days cross the edge of one.
    end = DAY - timedelta(days=(DAY.toordinal() - 719163 - 4) % 28)
    write_days(site.folder / "visits", Simulation(500, 9, seed=5, apps=200), end)
    run(site)
    at_once = tables(site)
    assert site.query(
        "select day, app_id, id_count, shared_id_count from int_app_verdicts order by all"
    ) == site.query("""
        with installs as (
            select distinct day, app_id, device_id
            from (select distinct day from app_quality_daily) join stg_device_visits
            on period_start between day - 6 and day and device_id is not null
        )
        select day, app_id, count(*), count(*) filter (apps > 1)
        from (select *, count(*) over (partition by day, device_id) as apps from installs)
        semi join int_app_verdicts using (day, app_id) group by all order by all
    """)
    site.home = site.folder / "second home"
    files = sorted((site.folder / "visits").iterdir())
    for file in [*files[:2], *files[3:], files[2]]:
        run(site, file)
    assert tables(site) == at_once


def test_short_lives_wait_for_the_days_before_and_after(site):
    day = 86400
    lives = {
        "first": [600],
        "blip": [5 * day, 5 * day + 60],
        "longer": [5 * day, 5 * day + 61],
        "midnight": [5 * day - 20, 5 * day + 20],
        "back": [4 * day, 7 * day],
        "last": [8 * day],
        "00000000-0000-0000-0000-000000000000": [5 * day],
    }
    visits = [(device, "news", at) for device, times in lives.items() for at in times]
    write(site, [*visits, ("Cased", "news", 4 * day), ("cASED", "NEWS", 5 * day)])
    write(site, regular(range(7)), "early.csv")
    verdicts = "select distinct device_id, verdict from int_flagged_devices"
    run(site)
    pending = dict.fromkeys(("first", "blip", "midnight", "last"), "pending")
    assert dict(site.query(verdicts)) == pending
    write(site, regular(range(7, 10)), "late.csv")
    run(site)
    assert dict(site.query(verdicts)) == pending | {"blip": "rejected", "midnight": "rejected"}
    clean = {device for (device,) in site.query("select device_id from int_clean_visits")}
    assert clean == {"first", "longer", "back", "last", "cased", "regular"}

    why = re.search(r"```sql\n(.*?)```", (PROJECT / "docs/device-quality.md").read_text(), re.S)[1]
    why = why.replace("warehouse", str(site.home))
    [answer] = site.query(re.sub(r"lower\('.*'\)", "'blip'", why))
    assert answer[1:] == ("short_lived", "rejected", None, "seconds_seen", 60, 60, None)


def test_random_ids_are_rejected_by_a_switch_and_busy_people_never(site):
    people = [(f"p{n}", app, at) for n in range(400) for app in "ab" for at in (0, 9000)]
    scrambled = [(f"s{n}", "scrambler", at) for n in range(400) for at in (0, 9000)]
    heartbeats = [
        (f"p{n}", "radio", at + at // 300 * 9000) for n in range(100) for at in range(600)
    ]
    write(site, people + scrambled + heartbeats)
    flagged = "select app_id, verdict from app_quality_daily where verdict != 'passed'"
    counts = """select device_count, only_reason_count, rejected_device_count, seen_device_count
        from device_quality_daily where reason = 'random_ids'"""
    run(site)
    assert site.query(flagged) == [("scrambler", "monitored")]
    assert site.query(counts) == [(400, 400, 0, 800)]
    run(site, reject_random_ids=True)
    assert site.query(flagged) == [("scrambler", "rejected")]
    assert site.query(counts) == [(400, 400, 400, 800)]
    assert site.query("select count(distinct device_id) from int_clean_visits") == [(400,)]


def test_ids_expire_and_retained_verdicts_stay(site):
    write(site, [*regular(range(10)), ("feedface", "news", 4 * 86400)])
    run(site)
    retained = tables(site, TABLES[2:])
    assert find("feedface", site.home / "private")
    assert not find("feedface", site.home / "retained", site.home / "public")
    site.age(days=2)
    write(site, [("feedface", "news", 4 * 86400 + 900), ("late", "news", 7 * 86400)], "late.csv")
    run(site, retention_days=12, reject_random_ids=True)
    assert not find("feedface", site.home)
    assert tables(site, TABLES[2:]) == retained
    assert site.gate() == set()


def test_small_apps_pool_and_a_launch_is_not_unreliable(site):
    def users(app, count, day=0):
        return [
            (f"{app}{day}-{n}", app, day * 86400 + at) for n in range(count) for at in (0, 9000)
        ]

    launch = [(f"news0-{n}", "launch", 20000) for n in range(200)]
    constant = [("one", "constant", at) for at in range(1000)]
    small = users("rare", 1) + users("growing", 24) + users("growing", 1, day=1)
    write(site, users("news", 200) + launch + constant + small)
    run(site)
    assert site.query(
        f"select day - date '{START:%F}' + 1, app_id, verdict, id_count, visit_count "
        "from app_quality_daily order by all"
    ) == [
        (1, "Redacted", "passed", 25, 50),
        (1, "constant", "rejected", 1, 1000),
        (1, "launch", "passed", 200, 200),
        (1, "news", "passed", 200, 400),
        (2, "growing", "passed", 25, 50),
    ]
    assert site.gate(min_devices=26) == {"named_apps_have_min_devices"}

    # A row that claims enough ids is still recounted from the visits.
    rare = {"app_id": "rare", "visit_count": 2}
    for file in site.home.glob("retained/app_quality_daily/[0-9]*.parquet"):
        table = pq.read_table(file)
        rows = [row | rare if row["app_id"] == "Redacted" else row for row in table.to_pylist()]
        pq.write_table(pa.Table.from_pylist(rows, table.schema), file)
    assert site.gate() == {"named_apps_have_min_devices"}
