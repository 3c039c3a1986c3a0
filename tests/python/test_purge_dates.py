"""How purge dates a file, by its path and by its contents."""

import bz2
import gzip
import lzma
import random
import time
from datetime import timedelta, timezone

import pyarrow
import pyarrow.parquet
import pytest
from purge_support import CUTOFF, NEW, NOW, OLD, line, put

from datadiet.purge.plan import make_plan


@pytest.fixture
def logs(tmp_path):
    return tmp_path / "logs"


@pytest.fixture(autouse=True)
def time_zone():
    with pytest.MonkeyPatch.context() as patch:

        def set_zone(name):
            patch.setenv("TZ", name)
            time.tzset()

        set_zone("UTC")
        yield set_zone
    time.tzset()


def goes(logs, name, content="x"):
    return put(logs / name, content) in make_plan([logs], CUTOFF).targets


BOOKING = "/rooms?until=2099-01-01T00:00"
OLD_PATHS = """
    year=2024/month=3/day=10/hour=11/part-0  source=text/YEAR=2024/month=02/_SUCCESS  year=2023/a
    year=2024/dump-2024-03-09.csv  dt=2024-03-09/a  2024/03/09/a  access.log-20240309  a_2024-02.tsv
    access-2024-03-09T20-45-00.000.log  web-01-2024.3.9  log20240309  log-20240309T2045Z  2024030923
    2024-01-01-2024-03-09
"""
OTHER_PATHS = """
    year=2024/month=3/day=10/hour=12/a  year=2024/month=3/a  year=2024/day=1/a  month=1/day=1/a
    year=24/month=1/a  year=2020/month=13/a  year=2020/x/year=2025/a  a-2024-03-10  a-2024-03.tsv
    2024-01-01_2024-03-11  2020-01-01/a-2024-03-11  2024-03-11/a-2020-01-01  a-01-02-2020  2019/a
    2020-01-01_to_31-12-2024  a-2020-02-30  README  access.log.9  order-120200101  9f20200101ab.bin
    20200101-1234-4abc-8def-123456789abc.json
"""


@pytest.mark.parametrize("name", OLD_PATHS.split() + OTHER_PATHS.split())
def test_a_path_goes_only_when_its_whole_period_is_over(logs, name):
    assert goes(logs, name) == (name in OLD_PATHS.split())


def test_only_partitions_date_the_folder_that_was_named(logs):
    assert not goes(logs / "site-2020-01-01", "notes")
    assert goes(logs / "year=2020", "notes")


@pytest.mark.parametrize(
    "render",
    [
        line,
        lambda t: line(t, "/from/2099-01-01T00:00/[01/Jan/2099:00:00:00 +0000]"),
        lambda t: f'{{"born":"2001-01-01T00:00:00Z","dt":"{t:%Y-%m-%dT%H:%M:%SZ}"}}\r\n',
        lambda t: f'{{"level":"info","ts":{t.timestamp()}}}\n',
        lambda t: f'{{"ts":{t.timestamp()},"logger":"http.log.access","uri":"{BOOKING}"}}\n',
        lambda t: f'{{"uri_path":"{BOOKING}","dt":"{t:%FT%TZ}"}}\n',
        lambda t: f'203.0.113.9 [{t.isoformat()}] "GET {BOOKING} HTTP/1.1" 200\n',
        lambda t: f'{{"timestamp": {t.timestamp() * 1000:.0f}}}\n',
        lambda t: f"{t:%Y/%m/%d %H:%M:%S} [error] 7#7: no such file\n",
        lambda t: f"[{t:%a %b %d %H:%M:%S.%f %Y}] [core:error] no such file\n",
        lambda t: f"device,{t:%Y-%m-%d},app\n",
        # CloudFront, IIS, and a load balancer of AWS
        lambda t: f"{t:%F%t%T}\tLHR\t5\t203.0.113.9\tGET\td.example\t{BOOKING}\t200\n",
        lambda t: f'{{"date":"{t:%F}","time":"{t:%T}","cs-uri-stem":"{BOOKING}"}}\n',
        lambda t: f'{{"timestamp(ms)":"{t.timestamp():.0f}000","cs-uri-stem":"{BOOKING}"}}\n',
        lambda t: f"#Version: 1.0\r\n#Fields: date\r\n{t:%F %T} 192.0.2.1 GET {BOOKING} -\r\n#\r\n",
        lambda t: (
            f'h2 {t:%FT%T.%fZ} app/a 203.0.113.9:1 "GET https://a.example{BOOKING} HTTP/2.0"\n'
        ),
        # Cloudflare, Fastly, Google Cloud, Traefik, HAProxy and nginx's JSON
        lambda t: (
            f'{{"ClientRequestURI":"{BOOKING}","EdgeStartTimestamp":{t.timestamp():.0f}{0:09}}}\n'
        ),
        lambda t: f'{{"ClientRequestURI":"{BOOKING}","EdgeStartTimestamp":"{t:%FT%TZ}"}}\n',
        lambda t: f'{{"timestamp":"{t:%FT%T%z}","url":"{BOOKING}","request_method":"GET"}}\n',
        lambda t: f'{{"httpRequest":{{"requestUrl":"{BOOKING}"}},"timestamp":"{t:%FT%T.%fZ}"}}\n',
        lambda t: f'{{"RequestPath":"{BOOKING}","StartUTC":"{t:%FT%T.%f}000Z"}}\n',
        lambda t: f"{t:%b %e %T} lb haproxy[7]: 203.0.113.9:1 [{t:%d/%b/%Y:%T}.655] a {BOOKING}\n",
        lambda t: f'{{"time_local":"{t:%d/%b/%Y:%T %z}","request":"GET {BOOKING} HTTP/1.1"}}\n',
        # Caddy's other times, and its console
        lambda t: f'{{"ts":{t.timestamp() * 1000 + 0.5},"logger":"http.log.access"}}\n',
        lambda t: f'{{"ts":"{t:%d/%b/%Y:%T %z}","logger":"http.log.access"}}\n',
        lambda t: f'{t:%Y/%m/%d %T}.000\tinfo\thttp.log.access\t{{"uri": "{BOOKING}"}}\n',
        lambda t: f'{t.timestamp():.15e}\tinfo\thttp.log.access\t{{"uri": "{BOOKING}"}}\n',
    ],
)
def test_a_log_goes_by_its_newest_line_wherever_that_is(logs, render):
    old = render(OLD) * 500
    assert goes(logs, "access.log.2", old)
    assert not goes(logs, "access.log.2", old + render(NEW) + old)
    assert not goes(logs, "year=2020/access.log-20200101", old + render(NEW))


@pytest.mark.parametrize(
    "pack",
    [gzip.compress, bz2.compress, lzma.compress, lambda data: pyarrow.compress(data, "zstd", True)],
)
def test_compressed_logs_are_read_to_their_end(logs, pack):
    old = pack(line(OLD).encode() * 500)
    assert goes(logs, "access.log.2", old)
    assert not goes(logs, "access.log.2", old + pack(line(NEW).encode()))
    assert not goes(logs, "access.log-20200101", old[:-12])


def test_contents_that_leave_doubt_are_kept(logs):
    assert goes(logs, "access.log.1", line(OLD) * 2 + "203.0.113.9 - - [0")
    assert not goes(logs, "access.log", line(OLD))
    assert goes(logs, "u_ex240308.log", line(OLD))
    assert not goes(logs, "access.log.1", "")
    assert not goes(logs, "access.log.1", line(OLD) * 9 + "a line in a newer format\n")
    assert not goes(logs, "notes.txt.1", "some\nnotes\n" + line(OLD))


def test_parquet_rows_outweigh_an_old_name(logs):
    for moment in (OLD, NEW):
        for value in (moment, moment.date(), moment.isoformat()):
            sink = pyarrow.BufferOutputStream()
            pyarrow.parquet.write_table(pyarrow.table({"dt": [value]}), sink)
            assert goes(logs, "2020-01-01.parquet", sink.getvalue()) == (moment == OLD)


def test_a_line_without_a_year_is_as_recent_as_it_can_be(logs):
    for age in (5, 200):
        put(logs / f"{age}/app-2020-01-01.log", f"{NOW - timedelta(age):%b %e %T} host up\n")
    (target,) = make_plan([logs], NOW - timedelta(days=90)).targets
    assert target.parent.name == "200"


def test_a_time_without_a_zone_gets_its_later_reading(logs, time_zone):
    time_zone("WEST8")
    assert not goes(logs, "error.log.1", "2024/03/10 05:00:00 failed\n")
    assert goes(logs, "error.log.1", "2024/03/10 04:00:00 failed\n")
    time_zone("EAST-9")
    assert not goes(logs, "year=2024/month=3/day=10/hour=12/a")


def test_exactly_the_logs_with_no_line_after_the_cutoff_go(logs):
    generator = random.Random(1)
    expected = set()
    for number in range(150):
        moments = [
            (CUTOFF + timedelta(seconds=generator.randint(-40_000, 9_000))).astimezone(
                timezone(timedelta(minutes=30 * generator.randint(-24, 28)))
            )
            for _ in range(generator.randint(1, 6))
        ]
        path = put(logs / f"access.log.{number}", "".join(map(line, moments)))
        if max(moments) < CUTOFF:
            expected.add(path)
    assert 30 < len(expected) < 120
    assert set(make_plan([logs], CUTOFF).targets) == expected
