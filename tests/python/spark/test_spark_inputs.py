"""Each format gives the same requests on both engines, also from awkward input."""

import gzip
import json
import random
import uuid
from datetime import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from log_support import WRITERS, Request
from s3_support import bucket, s3_server  # noqa: F401
from support import DAY, FIREFOX, crowd, line

from datadiet.commands import run
from datadiet.dbt_plugin.project import failures
from datadiet.inputs.webrequests import REFINED_REQUIRED
from python_udfs.errors import DietError

CLIENTS = ["198.51.100.7", "198.051.100.7", "2001:DB8::1", "::ffff:203.0.113.9", "a.example", "-"]
HOSTS = ["en.wikipedia.org", "De.M.Wikipedia.org.:443", "a." * 3000 + "wikipedia.org", "", "-"]
HOSTS += ["İ.example", "ΟΔΟΣ"]
PATHS = [
    *("/wiki/Main_Page", "/wiki/Caf%C3%A9", "/wiki/%FF%", "/wiki/a%0A", "/wiki/Ünï 😀", "/a.PNG"),
    *("//w//index.php?title=A+b#c", "http://x.example/y?feed=1", "/zh-cn/x?appInstallID=1&b", ""),
    *("/wiki/" + "\\x41" * 5000, "/wiki/${java.home}'", "/a.css\u2028", "/wiki/İ", "/a.İCO"),
]
AGENTS = [FIREFOX, "WikipediaApp/2.7 (Android)", 'a \\"b\\"', "", "-"]
ANALYTICS = [
    *("WMF-Last-Access=05-Nov-2026;nocookies=1", "zero=250-99; pageview=1", "preview=1", "-"),
    *("WMF-Last-Access=31-Feb-2026", "WMF-Last-Access=05-nov-2026", "WMF-Last-Access=2026-13-01"),
]
ISO_ENDS = ["", "Z", "Z", "+02:00", "-0330", ".123456789Z", "+02", " UTC"]
ISO_TIMES = [f"{DAY:%Y-%m-%d}T12:00:00{end}" for end in ISO_ENDS] + ["2020", "12:00:00", "-"]
SHORT_TIMES = ["12:00Z", "12:00+02:00", "12:00 -0330", "24:00", "12", "12:00:00+2", "12:00 utc"]
ISO_TIMES += [f"{DAY:%Y-%m-%d}T{clock}" for clock in SHORT_TIMES]
LOG_TIMES = [f"{DAY:%d/%b/%Y}:12:00:00 {zone}" for zone in ("+0000", "-0330", "+1400")] + [
    *("5/May/2020:01:02:03 +0000", "05/MAY/2020:01:02:03 +0000", "31/Feb/2020:01:02:03 +0000"),
]
CUSTOM = '$remote_addr [$time_local] "$request" $status "$host" "$http_user_agent" "$x_analytics"'


def custom(pick):
    request = f"GET {pick(PATHS)} HTTP/1.1"
    quoted = f'"{pick(HOSTS)}" "{pick(AGENTS)}" "{pick(ANALYTICS)}"'
    return f'{pick(CLIENTS)} [{pick(LOG_TIMES)}] "{request}" {pick([200, 200, 301, 404])} {quoted}'


def caddy(pick):
    headers = {"User-Agent": [pick(AGENTS)], "X-Forwarded-For": pick([[], ["a, 192.0.2.1"], None])}
    request = {"remote_ip": pick(CLIENTS), "method": "GET", "host": pick(HOSTS), "uri": pick(PATHS)}
    moment = pick([1.6e9, 1600000000.75, 1600000000, 1e300, *ISO_TIMES])
    return json.dumps({"ts": moment, "status": 200, "request": request | {"headers": headers}})


def wikimedia_json(pick):
    path, _, query = pick(PATHS).partition("?")
    return json.dumps(
        {"dt": pick(ISO_TIMES), "ip": pick(CLIENTS), "http_status": pick([200, "200", 302])}
        | {"uri_host": pick(HOSTS), "uri_path": path, "uri_query": query, "http_method": "GET"}
        | {"content_type": "text/html", "user_agent": pick([*AGENTS, None])}
        | {"x_analytics": pick(ANALYTICS), "hostname": "cp1", "sequence": pick(range(10**6))}
    )


def load(site, table="stg_webrequests", /, **settings):
    results = site.in_process(settings).invoke("run", f"--select={table}")
    assert [result.message for result in failures(results)] == []
    return site.query(f"select * exclude (source_id) from {table} order by all")


@pytest.mark.parametrize(
    ("make", "settings"),
    [
        (custom, {"webrequest_format": CUSTOM, "trusted_proxies": 0}),
        (caddy, {"webrequest_format": "caddy", "trusted_proxies": 1, "log_time_zone": "UTC"}),
        (wikimedia_json, {"webrequest_format": "wikimedia_json", "site": "wikimedia"}),
    ],
)
def test_lines_are_read_alike(duck, spark, make, settings):
    pick = random.Random(1).choice
    lines = [make(pick) + "\r\n" for _ in range(600)] + ["nonsense\n", "[1]\n", '{"ts": \n']
    duck.write(lines)
    duck.write(gzip.compress("".join(lines[:300] * 2).encode()), "copy.gz")
    expected = load(duck, webrequest_path=duck.logs, **settings)
    assert load(spark, webrequest_path=duck.logs, **settings) == expected
    assert len(expected) == 903
    assert sum("pageview" in row for row in expected) > 30


def test_a_folder_of_every_format_is_read_alike(duck, spark):
    for number, (name, writer) in enumerate(WRITERS.items()):
        duck.write(writer.file([Request(f"11.{number}.{n}.1") for n in range(3)]), name)
    expected = load(duck, webrequest_path=duck.logs)
    assert load(spark, webrequest_path=duck.logs) == expected
    assert sum("pageview" in row for row in expected) == 3 * len(WRITERS)


def test_a_bucket_is_read_alike(duck, spark, bucket):  # noqa: F811
    bucket.put("logs/a.gz", gzip.compress("".join(crowd()).encode()))
    bucket.put("logs/b.parquet", WRITERS["cloudfront_parquet"].file([Request()]))
    expected = load(duck, webrequest_path=f"{bucket.url}/logs")
    assert load(spark, webrequest_path=f"{bucket.url}/logs") == expected
    assert len(expected) == 73


def visit_tables():
    """One visit in each, with types that Spark lacks or would spell in its own way."""
    changes = [
        {"device_id": pa.array([uuid.UUID(int=10**30).bytes], pa.uuid())},
        {"local": [time(1)], "a": [1], "A": [2]},
        {"device_id": [b"\xff\x01"]},
        {"device_id": [12345678.0], "visited_at": [1.6e12]},
        {"device_id": [12345678], "visited_at": [1600000000]},
        {"device_id": pa.array(["d"]).dictionary_encode()},
        {"device_id": pa.nulls(1)},
    ]
    for number, change in enumerate(changes):
        yield pa.table({"device_id": ["d"], "app_id": [f"p{number}"], "visited_at": [DAY]} | change)


def test_visits_are_read_alike(duck, spark):
    spelled = ["2020/05/06 07:08:09", "2020-5-6 7:08", "2020-05-06 07:08:09 +02:00", "2020-05-06"]
    numbers = ["1600000000", "1600000000.5", "1600000000123", "1600000000123456789", "1e9", "nan"]
    times = [*ISO_TIMES, *spelled, *numbers, "2020-05-06T24:00:00Z", "2020-05-06 07:08:09 CET"]
    rows = [f" İD{number} ,ΟΔΟΣ {number},{text}\n" for number, text in enumerate(times)]
    duck.write(["device_id,app_id,visited_at\n", *rows], "v.csv")
    duck.write(['{"device_id": "d", "app_id": "j", "visited_at": 1600000000000.0}\n'], "v.json")
    tables = list(visit_tables())
    for number, table in enumerate(tables):
        pq.write_table(table, duck.logs / f"{number}.parquet")
    expected = load(duck, "stg_device_visits", device_visits_path=duck.logs)
    assert load(spark, "stg_device_visits", device_visits_path=duck.logs) == expected
    assert len(expected) == len(times) + 1 + len(tables)


def test_parquet_files_may_differ_in_name_and_types(duck, spark):
    page = pa.struct({"page_title": pa.string()})
    kinds = {
        "_a [1].parquet": {"ts": pa.timestamp("ns")},
        "b:c": {"ts": pa.timestamp("ms", "UTC"), "hostname": pa.string(), "sequence": pa.int32()},
        "c struct": {"pageview_info": page, "x_analytics_map": pa.null()},
        "d like the first": {"ts": pa.timestamp("ns")},
        "int96": {},
    }
    for number, (name, types) in enumerate(kinds.items()):
        row = {"ts": DAY, "client_ip": f"192.0.2.{number}", "is_pageview": True}
        row |= {"pageview_info": {"page_title": name}, "hostname": "cp1", "sequence": number}
        table = pa.Table.from_pylist([row], pa.schema(REFINED_REQUIRED | types))
        pq.write_table(table, duck.logs / name, use_deprecated_int96_timestamps=name == "int96")
    settings = {
        "webrequest_path": [duck.logs / name for name in kinds],
        "webrequest_format": "wikimedia_parquet",
    }
    assert load(spark, **settings) == load(duck, **settings)
    sources = "select source_id, page_title from stg_webrequests order by 1"
    assert spark.query(sources) == duck.query(sources) == [*enumerate(kinds)]


def test_a_damaged_file_is_named_and_harms_only_itself(spark):
    spark.write([line("192.0.2.1")])
    log = spark.write(gzip.compress("".join(crowd()).encode())[:-20], "cut.gz")
    with pytest.raises(DietError) as refusal:
        run.build(spark.in_process({"webrequest_path": spark.logs}), "--select=stg_webrequests")
    assert f"{log} is a damaged or unfinished compressed file." in str(refusal.value)
    assert "Traceback" not in str(refusal.value)
    assert spark.query("select ip from stg_webrequests") == [("192.0.2.1",)]
