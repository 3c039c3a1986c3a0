"""The purge command: its checksum, its guards, and what it spares."""

import re
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from purge_support import CUTOFF, NEW, NOW, OLD, line, put

from datadiet.cli import main
from datadiet.purge.plan import make_plan
from datadiet.purge.remove import remove_file


@pytest.fixture(autouse=True)
def logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATADIET_HOME", str(tmp_path / "home"))
    (tmp_path / "logs").mkdir()
    return tmp_path / "logs"


def aged(days):
    return line(NOW - timedelta(days=days))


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


def test_a_file_counts_by_the_days_that_it_mostly_holds(logs, purge):
    strays = "".join(aged(days) for days in [9000, *range(200, 215)])
    put(logs / "access.log.2", aged(91))
    put(logs / "access.log.3", strays + aged(92) * 400)
    assert (execute(purge, "--max-days", "1")[0], len(names(logs))) == (1, 2)
    assert (execute(purge, "--max-days", "2")[0], names(logs)) == (0, [])


def test_buckets_are_left_to_their_lifecycle_rules(logs, purge, capsys):
    put(logs / "access.log.2", aged(91))
    status, printed = execute(purge, "--vars", "{webrequest_path: 's3://logs/site/'}")
    assert (status, names(logs)) == (0, [])
    assert "lifecycle rules. Set one for s3://logs/site/" in printed
    with pytest.raises(SystemExit):
        purge(path="s3://logs/site/")
    assert "lifecycle rules" in capsys.readouterr().err


def test_a_studied_input_stays_until_it_is_released(logs, purge):
    put(logs / "access.log.1", aged(100))
    subprocess.run([sys.executable, "-m", "datadiet", "study", logs], check=True)
    assert "Kept 1 file(s): not ingested yet" in execute(purge)[1]
    subprocess.run([sys.executable, "-m", "datadiet", "run"], check=True)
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


def test_the_rotated_files_of_a_lone_input_stay_until_read(logs, purge):
    live = put(logs / "access.log", aged(104))
    subprocess.run([sys.executable, "-m", "datadiet", "run", live], check=True)
    live.rename(logs / "access.log.9")
    put(live, aged(1))
    day = NOW - timedelta(days=100)
    unread = [
        "access.log.2",
        "old/access.log.3.gz",
        f"access.log-{day:%Y%m%d}",
        f"access-{day:%FT%H-%M-%S}.000-size.log",
    ]
    for name in [*unread, "error.log.2", "access2.log.2", "shop.access.log.2"]:
        put(logs / name, aged(100))
    assert "Kept 4 file(s): rotated from an input" in execute(purge)[1]
    live.unlink()
    execute(purge, "--vars", "{webrequest_path: logs/access.log}")
    assert names(logs) == sorted([*unread, "old"])


def test_a_file_that_a_wrong_clock_keeps_is_listed(logs, purge):
    put(logs / "2020-01-01.jsonl", '{"dt":"2020-01-01T00:00Z"}\n{"dt":"2099-01-01T00:00Z"}\n')
    assert f"kept {logs}/2020-01-01.jsonl: holds a time in the future" in execute(purge)[1]
