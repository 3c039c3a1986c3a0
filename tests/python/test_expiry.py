"""Private rows go by themselves, and losing them releases nothing twice."""

import errno
import shutil
from datetime import timedelta

import pytest
from support import NOW, crowd, find

from datadiet.inputs.files import not_ingested
from datadiet.store.commit import Commit
from python_udfs.errors import DietError


def test_expiry_leaves_no_ip_and_seals_the_period(site):
    old = NOW - timedelta(days=100)
    site.write([*crowd(network="203.0.113", at=old), *crowd()])
    site.run()
    site.run()
    assert find("203.0.", site.home), "old logs stay for a day, to be gated"
    marts = site.marts()
    for folder in ("_spill", "_stage", "_scratch"):
        (site.home / "private" / folder).mkdir(exist_ok=True)
        (site.home / "private" / folder / "left").write_text("203.0.113.1")
    site.age(days=2)
    assert site.gate() == set()
    assert find("203.0.", site.home), "the gate removes nothing"

    with pytest.raises(DietError, match="matches no file"):
        site.run(webrequest_path="missing.log")

    assert not find("203.0.", site.home)
    assert find("198.51.", site.home)
    site.write(crowd(network="11.0.0", at=old), "late.log")
    assert "ignored 72 rows" in site.call("datadiet", "run", str(site.logs))
    assert site.marts() == marts
    assert site.gate() == set()


def test_deleting_the_private_folder_releases_nothing_twice(site):
    site.write(crowd())
    site.run()
    marts = site.marts()
    shutil.rmtree(site.home / "private")
    site.run()
    assert site.marts() == marts


def test_a_restored_home_loads_its_open_periods_again(site):
    site.write(crowd())
    site.run(release_delay_hours=700)
    shutil.rmtree(site.home / "private")
    site.write(crowd(ips=24))
    site.run()
    assert site.outcomes() == {"published": 144}
    assert site.gate() == set()


def test_old_rows_that_expire_unreleased_are_loaded_again(site):
    site.write(crowd(at=NOW - timedelta(days=100)))
    site.call("datadiet", "study", str(site.logs))
    site.age(days=2)
    site.run()
    assert site.outcomes() == {"published": 72}
    site.age(days=2)
    site.run()
    assert not find("198.51.", site.home)


def test_an_old_release_that_expires_unpublished_is_made_again(site, monkeypatch):
    def fail_for_the_mart(commit, apply=Commit.apply):
        if any(table.folder.name == "pageviews_sanitized" for table in commit.new_parts):
            raise OSError(errno.ENOSPC, "No space left on device")
        apply(commit)

    site.write(crowd(at=NOW - timedelta(days=100)))
    with monkeypatch.context() as patched:
        patched.setattr(Commit, "apply", fail_for_the_mart)
        with pytest.raises(DietError, match="No space"):
            site.run()
    assert not_ingested({}) == {site.logs / "access.log"}
    site.age(days=2)
    site.run()
    assert site.query("select sum(view_count) from pageviews_sanitized") == [(72,)]
    assert site.query("select sum(request_count) from requests_hourly") == [(72,)]
    assert site.query(
        "select max(view_count), sum(view_count) from information_loss where field = 'city'"
    ) == [(72, 72)]
    assert site.outcomes() == {"published": 72}
    assert site.gate() == set()


def test_a_period_that_expires_while_open_is_loaded_again(site):
    site.write(crowd())
    site.run(release_delay_hours=700)
    site.age(days=2)
    site.run(retention_days=2)
    assert site.outcomes() == {"published": 72}
    site.age(days=2)
    site.run(retention_days=2)
    assert not find("198.51.", site.home)


def test_old_events_behind_a_stopped_allow_list_are_loaded_again(site, events):
    events.write("error_log/error_log.jsonl", {"dt": f"{NOW - timedelta(days=100)}", "kind": "a"})
    events.list.write_text("error_log: {kind: kept}")
    with pytest.raises(DietError, match="kept"):
        site.run(**events.settings)
    site.age(days=2)
    events.list.write_text("error_log: {kind: keep}")
    site.run(**events.settings)
    assert events.rows("error_log") == [{"kind": "a"}]
    assert site.query("select sum(event_count) from event_accounting") == [(1,)]


def test_unlisted_events_stay_expired(site, events):
    events.write("t/1.jsonl", {"dt": f"{NOW - timedelta(days=100)}", "kind": "PLANTED"})
    events.run("other: {kind: keep}")
    assert find("PLANTED", site.home)
    site.age(days=2)
    events.run()
    assert not find("PLANTED", site.home)


def test_a_misspelt_retention_expires_nothing(site):
    site.write(crowd(at=NOW - timedelta(days=200)))
    site.run(retention_days=400)
    site.age(days=2)
    with pytest.raises(DietError, match="Is it retention_days"):
        site.run(retention_day=400)
    assert find("198.51.", site.home)
