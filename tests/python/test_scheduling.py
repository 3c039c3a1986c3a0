"""Runs in a scheduler: rotation, late requests and crashes."""

import gzip
import json
import random
import shutil
import time
from datetime import UTC, datetime, timedelta

import duckdb
import pytest
from filelock import FileLock
from support import DAY, FIREFOX, NOW, Site, crowd, find, line

from datadiet.dbt_plugin import idle
from datadiet.dbt_plugin.project import PROJECT
from datadiet.inputs.files import not_ingested
from datadiet.store import files, home
from datadiet.store.tables import Table
from python_udfs.errors import DietError


def busy_log(generator, days=4):
    """Lines in time order, some of them equal, a few unreadable."""
    lines = []
    for number in range(days * 150):
        at = DAY - timedelta(days=days) + timedelta(seconds=576 * number)
        agent = FIREFOX.replace("128", str(120 + int(9 * generator.random() ** 3)))
        request = line(f"11.0.0.{generator.randrange(40)}", f"/{generator.randrange(9)}", at, agent)
        lines.append(
            request * generator.choice([1, 1, 1, 2, 3]) if number % 97 else f"cut {number}\n"
        )
    return lines


def published_files(site):
    """The rows of each released part, which no later run may change."""
    table = Table(next(site.home.glob("*/pageviews_sanitized"), site.home), is_private=False)
    return {
        part: [rows.to_pylist() for file in table.files for rows in table.rows(file, {part})]
        for part in table.parts
    }


def deliver(site, lines, generator, number):
    """Append to the live log, and do one of the things that happen to logs."""
    live = site.logs / "access.log"
    with live.open("a") as log:
        log.writelines(lines)
    rotated, event = site.logs / f"access.log.{number}", generator.randrange(5)
    if event == 0:
        live.rename(rotated)
    elif event == 1:
        rotated.with_suffix(f".{number}.gz").write_bytes(gzip.compress(live.read_bytes()))
        live.unlink()
    elif event in (2, 3):
        shutil.copy(live, rotated)
    if event == 3:
        live.write_bytes(b"\0" * 100)


@pytest.mark.parametrize(("seed", "is_late"), [(1, False), (3, True)])
def test_however_a_log_is_cut_each_request_counts_once(site, seed, is_late):
    generator = random.Random(seed)
    lines = busy_log(generator)
    single = Site(site.folder / "single")
    single.write(lines)
    single.run()
    if is_late:
        generator.shuffle(lines)
    cuts = [0, *sorted(generator.sample(range(20, len(lines)), 7)), len(lines)]

    for number, (start, stop) in enumerate(zip(cuts, cuts[1:], strict=False)):  # noqa: RUF007
        deliver(site, lines[start:stop], generator, number)
        if generator.random() < 0.6:
            # The delay stands in for the clock: only days whose lines have all come are closed.
            reached = DAY - timedelta(days=4) + timedelta(seconds=576 * (stop - 1))
            before = published_files(site)
            since = datetime.now(UTC) - reached.replace(tzinfo=UTC)
            site.run(release_delay_hours=1 if is_late else since / timedelta(hours=1) + 1)
            assert sum(site.outcomes().values()) == "".join(lines[:stop]).count("\n")
            assert before.items() <= published_files(site).items()
    site.run()

    assert sum(site.outcomes().values()) == "".join(lines).count("\n")
    assert site.gate() == set()
    if not is_late:
        assert site.marts() == single.marts()


def test_a_half_written_line_counts_once(site):
    whole = line("11.0.0.1")[:-1] + ' "-" 0.003\n'
    for length, count in ((40, 72), (len(whole) - 9, 73), (len(whole), 73)):
        site.write([*crowd(), whole[:length]])
        site.run()
        assert site.outcomes().keys() <= {"published", "withheld"}
        assert sum(site.outcomes().values()) == count


def test_open_periods_wait_and_outlive_their_file(site):
    site.write(crowd()).rename(site.folder / "gone.log")
    site.run(webrequest_path=site.folder / "gone.log", release_delay_hours=700)
    assert site.outcomes() == {"waiting": 72}
    assert site.gate() == set()
    (site.folder / "gone.log").unlink()
    site.run()
    assert site.outcomes() == {"published": 72}


def test_late_requests_are_judged_on_their_own(site):
    for name, lines in (
        ("a", crowd()),
        ("b", crowd(2, network="11.0.0")),
        ("c", crowd(network="11.0.1")),
    ):
        site.write(lines, name)
        site.run()
    assert site.outcomes() == {"published": 144, "withheld": 12}
    assert [row[-2:] for row in site.marts()["pageviews_by_page_daily"]] == [
        (f"/page-{n}", 24) for n in range(6)
    ]
    assert site.gate() == set()


def test_dbts_flags_never_harm_history(site):
    site.write(crowd())
    site.run()
    before = published_files(site)
    site.write(crowd(at=DAY + timedelta(days=1)), "later.log")
    logs = {"webrequest_path": site.logs}
    assert "refused" in site.call("dbt", "run", "--empty", **logs, succeeds=False)
    with pytest.raises(DietError, match="release_period cannot become hour"):
        site.run(release_period="hour")
    assert "waits for int_wrong_ips" in site.call(
        "dbt", "run", "--exclude", "int_wrong_ips", **logs
    )
    assert published_files(site) == before

    release = "models/intermediate/traffic/release/int_released_views.sql"
    site.edit_project(release, "views.place_key", "oops views.place_key")
    said = site.call("dbt", "run", "--full-refresh", **logs, succeeds=False)
    assert "It does not load files again, and it leaves releases, sums and public/" in said
    site.edit_project(release, "oops ", "")
    site.call("dbt", "retry", **logs)

    assert site.outcomes() == {"published": 144}
    assert before.items() < published_files(site).items()
    assert site.gate() == set()


def test_kills_at_any_stage_end_like_an_unbroken_run(site):
    lines = busy_log(random.Random(5))
    site.write(lines[:200], "first.log")
    site.run()
    shutil.copytree(site.home, site.folder / "start")
    site.write(lines[200:], "second.log")

    def count_work():
        return json.loads((site.home / "state.json").read_text())["batch"]

    def start_run():
        """Kill times count from the start of the load, since nothing before it writes."""
        shutil.rmtree(site.home)
        shutil.copytree(site.folder / "start", site.home)
        loads, process = count_work(), site.start("datadiet", "run", str(site.logs))
        while count_work() == loads and process.poll() is None:
            time.sleep(0.005)
        return process, time.monotonic()

    process, started = start_run()
    process.communicate()
    duration, unbroken = time.monotonic() - started, site.marts()
    for moment in range(1, 7):
        process, _ = start_run()
        time.sleep(duration * moment / 7)
        process.kill()
        process.communicate()
        visible = site.marts()["pageviews_sanitized"]
        assert {row[:-1] for row in visible} <= {
            row[:-1] for row in unbroken["pageviews_sanitized"]
        }
        site.run()
        assert site.marts() == unbroken, moment
    assert site.gate() == set()


def test_a_disk_that_fills_at_any_commit_loses_nothing(site, monkeypatch):
    site.write(busy_log(random.Random(6), days=2))
    single = Site(site.folder / "single")
    single.run(webrequest_path=site.logs)
    move, failed = files.move_into_place, set()

    def move_or_fail(staged, target):
        """Fail once for each table, between its rows and its list of parts."""
        if target.name == "_parts.json" and target.parent not in failed:
            failed.add(target.parent)
            raise OSError(28, "No space left on device")
        move(staged, target)

    monkeypatch.setattr(files, "move_into_place", move_or_fail)
    for _ in range(40):
        try:
            site.run()
            break
        except DietError as error:
            assert "No space left" in str(error)
    assert len(failed) >= 10
    assert site.marts() == single.marts()
    assert site.gate() == set()


def test_a_second_run_stops_and_an_analyst_blocks_nothing(site, monkeypatch):
    site.write(crowd())
    site.run()
    monkeypatch.setattr(home, "LOCK_WAIT_SECONDS", 0)
    with FileLock(site.home / "private/_lock"), pytest.raises(DietError, match="Another run"):
        site.run()
    with duckdb.connect(site.home / "retained/marts.duckdb") as analyst:
        site.write(crowd(at=DAY + timedelta(days=1)), "later.log")
        site.call("datadiet", "run", str(site.logs))
        assert analyst.sql("select sum(view_count) from pageviews_sanitized").fetchall() == [(144,)]


def test_a_home_that_lost_its_state_is_refused(site):
    site.write(crowd())
    site.run()
    (site.home / "state.json").unlink()
    with pytest.raises(DietError, match="json is missing"):
        site.run()


def test_odd_folder_names_time_zones_and_threads_change_nothing(site, monkeypatch):
    lines = busy_log(random.Random(7))
    site.write(lines)
    site.run()
    odd = Site(site.folder / 'o\'dd [é] "datadiet.x" 100%')
    odd.write(lines)
    monkeypatch.setenv("TZ", "Pacific/Chatham")
    monkeypatch.setenv("LC_ALL", "C")
    odd.call("dbt", "run", "--threads", "8", webrequest_path=odd.logs)
    odd.call("datadiet", "test")
    assert odd.marts() == site.marts()


def test_a_newer_format_is_refused(site):
    site.run()
    state = site.home / "state.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"format_version": 3}))
    with pytest.raises(DietError, match="format version 3"):
        site.run()


def test_freshness_says_when_logs_have_stopped(site):
    site.write(crowd())
    site.run()
    assert "ERROR STALE" in site.call("dbt", "source", "freshness", succeeds=False)
    site.write(crowd(at=NOW), "today.log")
    site.run()
    assert "PASS" in site.call("dbt", "source", "freshness")


def test_inputs_that_load_side_by_side_are_all_remembered(site, events):
    site.write(crowd())
    events.write("t/1.jsonl", {"kind": "a"})
    events.list.write_text("t: {kind: keep}")
    visits = site.folder / "visits.csv"
    visits.write_text(f"device_id,app_id,visited_at\nd1,a1,{DAY}\n")
    settings = {**events.settings, "webrequest_path": site.logs, "device_visits_path": visits}
    site.run(**settings)
    assert not not_ingested({name: str(path) for name, path in settings.items()})


def test_two_years_of_a_small_site_make_few_files(site):
    days = (DAY - timedelta(days=count) for count in range(730))
    log = site.write(text for day in days for text in crowd(ips=24, at=day))
    site.run()
    sizes = [path.stat().st_size for path in site.home.rglob("*") if path.is_file()]
    assert site.outcomes() == {"published": 730 * 144}
    assert len(sizes) <= 1500
    assert sum(sizes) <= 2 * log.stat().st_size


def test_public_does_not_show_when_a_withheld_reader_came(site):
    site.write(crowd() + crowd(ips=1, at=DAY + timedelta(days=1)))
    site.run()
    assert site.outcomes() == {"published": 72, "withheld": 6}
    assert find(f"{DAY:%F}", site.home / "public")
    assert not find(f"{DAY + timedelta(days=1):%F}", site.home / "public")
    assert idle.has_nothing_to_do(
        PROJECT, site.settings | {"webrequest_path": str(site.logs)}, print
    )
