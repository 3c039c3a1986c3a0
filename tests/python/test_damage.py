"""What is broken around a run is named, and personal data expires all the same."""

import shutil
from datetime import UTC, timedelta

import pytest
import time_machine
from support import DAY, NOW, Site, crowd, find

from python_udfs.errors import DietError

OLD_IP = "203.0.1.113"


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """A day that is due to expire, and a recent one."""
    site = Site(tmp_path_factory.mktemp("damage"))
    site.write([*crowd(network="203.0.113", at=NOW - timedelta(days=100)), *crowd()])
    site.output = site.call("datadiet", "run", site.logs)
    site.age(days=2)
    assert find(OLD_IP, site.home)
    return site


@pytest.fixture
def home(first_run, site):
    shutil.copytree(first_run.folder, site.folder, dirs_exist_ok=True)
    return site


def test_the_run_names_days_without_logs(first_run):
    assert "Are logs missing?" in " ".join(first_run.output.split())


def test_an_empty_state_is_named_with_the_way_back(home):
    (home.home / "state.json").write_text("")
    with pytest.raises(DietError, match=r"state\.json is damaged\. Restore it"):
        home.run()
    assert not find(OLD_IP, home.home)


def test_an_empty_list_of_inputs_is_made_anew(home):
    (home.home / "private/_inputs.json").write_text("")
    home.run()
    assert not find(OLD_IP, home.home)
    assert home.outcomes() == {"published": 144}


def test_a_project_that_does_not_parse_still_expires(home, monkeypatch):
    home.edit_project("models/broken.sql", "", "select {{ oops(")
    monkeypatch.chdir(home.project)
    with pytest.raises(DietError, match=r"models/broken\.sql"):
        home.run()
    assert not find(OLD_IP, home.home)


def test_a_file_damaged_in_the_middle_is_named_by_plain_dbt(home):
    file = max(home.home.glob("retained/pageviews_sanitized/2*.parquet"))
    file.write_bytes(b"PAR1" + b"\xff" * 200 + file.read_bytes()[204:])
    said = home.call("dbt", "test", "--select=rollups_are_sums", succeeds=False)
    assert f"{file} could not be read" in said


def test_a_clock_a_year_ahead_stops_one_run_and_doubles_nothing(home):
    later = (NOW + timedelta(days=365)).replace(tzinfo=UTC)
    with time_machine.travel(later), pytest.raises(DietError, match="Nothing was changed"):
        home.run()
    assert find("198.51.", home.home)
    with time_machine.travel(later + timedelta(hours=1)):
        home.run()
    assert not find("198.51.", home.home)

    home.write(crowd() + crowd(at=DAY + timedelta(days=1)), "again.log")
    home.run()
    assert home.outcomes() == {"published": 216}
    assert home.gate() == set()


def test_after_a_restore_more_visits_of_a_day_are_judged(site):
    def visit(name, devices):
        rows = "".join(f"device-{n},app,{DAY}\n" for n in devices)
        (visits / name).write_text(f"device_id,app_id,visited_at\n{rows}")
        site.run(device_visits_path=visits)

    (visits := site.folder / "visits").mkdir()
    visit("first.csv", range(30))
    shutil.rmtree(site.home / "private")
    visit("second.csv", range(30, 50))
    assert site.query("select max(id_count) from app_quality_daily") == [(50,)]
    assert site.gate() == set()
