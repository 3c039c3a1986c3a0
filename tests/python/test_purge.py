import bz2
import gzip
import lzma
import random
import re
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from datadiet.cli import main
from datadiet.purge.plan import make_plan
from datadiet.purge.remove import remove_file

NOW = datetime.now(UTC)
CUTOFF = datetime(2024, 3, 10, 12, 30, tzinfo=UTC)
OLD, NEW = CUTOFF - timedelta(days=2), CUTOFF + timedelta(days=2)


@pytest.fixture(autouse=True)
def logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATADIET_HOME", str(tmp_path / "home"))
    (tmp_path / "logs").mkdir()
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


def line(moment, path="/"):
    stamp = f"{moment:%d/%b/%Y:%H:%M:%S %z}"
    return f'203.0.113.9 - - [{stamp}] "GET {path} HTTP/1.1" 200 5 "-" "Mozilla/5.0"\n'


def aged(days):
    return line(NOW - timedelta(days=days))


def put(path, content="x"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def goes(logs, name, content="x"):
    return put(logs / name, content) in make_plan([logs], CUTOFF).targets


def names(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


@pytest.fixture
def purge(capsys):
    def run(*options, path="logs", days="90"):
        status = main(["purge", "--path", str(path), "--older-than", days, *options])
        return status, "".join(capsys.readouterr())

    return run


def checksum_in(printed):
    return re.search(r"--execute (\w+)", printed)[1]


def execute(purge, *options):
    return purge(*options, "--execute", checksum_in(purge(*options)[1]))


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
        lambda t: f'{{"timestamp": {t.timestamp() * 1000:.0f}}}\n',
        lambda t: f"{t:%Y/%m/%d %H:%M:%S} [error] 7#7: no such file\n",
        lambda t: f"[{t:%a %b %d %H:%M:%S.%f %Y}] [core:error] no such file\n",
        lambda t: f"device,{t:%Y-%m-%d},app\n",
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


def test_dry_run_then_execute(logs, purge):
    day = NOW - timedelta(days=92)
    put(logs / "access.log.2", aged(91))
    put(logs / "access.log.1", aged(91) + aged(89))
    put(logs / f"{day:%Y/%m/%d}/a")
    put(logs / "README")
    before = names(logs)
    status, printed = purge()
    assert (status, names(logs)) == (0, before)
    assert f"would remove {logs}/access.log.2" in printed
    assert f"kept {logs}/README: cannot be dated" in printed

    put(logs / "access.log.3", aged(92))  # The checksum outlives a change of files.
    status, printed = purge("--execute", checksum_in(printed), path=f"{logs}/")
    assert (status, names(logs)) == (0, ["README", "access.log.1"])
    assert f"removed {logs}/access.log.3" in printed
    assert "Removed 3 file(s)" in printed


def test_any_edit_voids_the_checksum(logs, purge, monkeypatch):
    put(logs / "inner/access.log.2", aged(100))
    given = ["--execute", checksum_in(purge()[1])]
    attempts = [
        purge(*given, days="91"),
        purge(*given, path="logs/inner"),
        purge(*given, "--max-days", "11"),
        purge(*given, "--vars", "{events_path: events}"),
        purge("--execute", ""),
    ]
    monkeypatch.setenv("DATADIET_HOME", "other")
    for status, printed in [*attempts, purge(*given)]:
        assert status == 1
        assert "checksum does not match" in printed
        assert given[1] not in printed
    assert (logs / "inner/access.log.2").exists()


def test_omitted_means_none():
    paths = ["--older-than=9", "--path= --older-than=9"]
    for options in [*paths, "--path=logs", "--path=logs --older-than=0"]:
        with pytest.raises(SystemExit, match="2"):
            main(["purge", *options.split()])


def test_dangerous_paths_are_refused(tmp_path, purge, monkeypatch):
    for zone in ("home/public/mart", "home/private", "b/other/retained/mart", "b/other/public"):
        (tmp_path / zone).mkdir(parents=True)
    Path("link").symlink_to("logs")
    monkeypatch.setenv("HOME", str(tmp_path / "users/ada"))
    for words, paths in {
        "too shallow": ["/no-such/folder", "users"],
        "datadiet home": ["home", "logs/../home/public/mart", "home/private", "b"],
        "belongs to a": ["b/other/retained/mart"],
        "symbolic link": ["link"],
        "not a folder": ["missing"],
    }.items():
        for path in paths:
            status, printed = purge(path=path)
            assert (status, words in printed) == (1, True), printed


def test_links_are_not_followed(tmp_path, logs, purge):
    outside = put(tmp_path / "outside/2020-01-01.log")
    (logs / "year=2020").symlink_to(outside.parent)
    (logs / "2020-01-01.log").symlink_to(outside)
    assert execute(purge)[0] == 0
    assert outside.exists()
    assert len(list(logs.iterdir())) == 2


def test_what_changed_after_the_plan_stays(logs):
    grown, rotated, moved = (put(logs / f"{n}/access.log.1", line(OLD)) for n in "abc")
    targets = make_plan([logs], CUTOFF).targets
    grown.write_text(line(OLD) + line(NEW))
    put(logs / "b/access.log", line(NEW)).replace(rotated)
    moved.parent.symlink_to(moved.parent.rename(logs / "elsewhere"))
    assert not remove_file(grown, targets[grown].status)
    assert not remove_file(rotated, targets[rotated].status)
    with pytest.raises(OSError):
        remove_file(moved, targets[moved].status)
    assert all(path.exists() for path in targets)


def test_far_more_than_routine_needs_the_users_word(logs, purge):
    for age in range(91, 121):
        put(logs / f"access.log.{age}", aged(age))
    assert "would stop" in purge()[1]
    status, printed = execute(purge)
    assert (status, len(names(logs))) == (1, 30)
    assert "--max-days 30" in printed
    assert (execute(purge, "--max-days", "30")[0], names(logs)) == (0, [])


def test_one_monthly_log_is_routine(logs, purge):
    put(logs / "access.log.4", aged(122) + aged(91))
    assert (execute(purge)[0], names(logs)) == (0, [])


def test_an_input_stays_until_a_run_has_read_it(logs, purge):
    settings = ["--vars", f"{{webrequest_path: {logs}}}"]
    put(logs / "access.log.3", aged(103))
    grown = put(logs / "access.log.2", aged(102))
    assert "Kept 2 file(s): not ingested yet" in execute(purge, *settings)[1]

    subprocess.run([sys.executable, "-m", "datadiet", "run", logs], check=True)
    grown.write_text(aged(102) + aged(101))
    put(logs / "access.log.1", aged(100))
    assert execute(purge)[0] == 0  # The home remembers its inputs.
    assert names(logs) == ["access.log.1", "access.log.2"]
