"""A server's log format changes while runs go on."""

import gzip
from datetime import timedelta

import pytest
from log_support import WRITERS, Request
from support import DAY, crowd

from python_udfs.errors import DietError

NEW = {"webrequest_format": "vhost_combined"}


def with_host(ips):
    return [f"example.org {one}" for one in crowd(ips, at=DAY + timedelta(days=1))]


def test_a_loaded_file_of_the_old_format_may_be_gzipped(site):
    old = site.write(crowd(), "access.log.1")
    site.run()
    site.write(with_host(12))
    site.write(gzip.compress(old.read_bytes()), "access.log.2.gz")
    old.unlink()
    site.run(**NEW)
    assert site.outcomes() == {"published": 144}


def test_a_change_inside_one_file_loses_and_doubles_nothing(site):
    site.write(crowd())
    site.run()
    site.write(crowd() + with_host(5))
    with pytest.raises(DietError, match="30 of 30 lines do not fit"):
        site.run(webrequest_format="combined")
    site.run(**NEW)
    assert site.outcomes() == {"published": 102}
    site.write(crowd() + with_host(12))
    site.run()
    assert sum(site.outcomes().values()) == 144
    assert site.gate() == set()


def test_a_second_log_of_the_same_requests_is_left_out(site):
    def views(count, **fields):
        return [Request(f"11.0.{n}.1", f"/page-{n % 6}", **fields) for n in range(count)]

    site.write(WRITERS["combined"].file(views(12)), "access.log")
    site.write(WRITERS["caddy"].file(views(12)), "second.json")
    with pytest.raises(DietError, match=r"second\.json: 12 of its pageviews are in .*access\.log"):
        site.run()
    assert sum(site.outcomes().values()) == 12

    # What is stored stays, whatever the names. One crawler on two hosts is no second log.
    (site.logs / "second.json").unlink()
    site.write(WRITERS["combined"].file(views(14)), "access.log")
    site.write(WRITERS["caddy"].file(views(14)), "access.json")
    site.write(WRITERS["caddy"].file(views(5, at=DAY, host="a.example")), "a.json")
    site.write(WRITERS["vhost"].file(views(5, at=DAY, host="b.example")), "b.log")
    with pytest.raises(DietError, match=r"^[^/]*\S*access\.json: 12 of its pageviews were loaded"):
        site.run()
    assert sum(site.outcomes().values()) == 14 + 5 + 5


def test_a_few_stray_lines_are_no_change(site):
    site.write(crowd())
    site.run()
    site.write([*crowd(), *["stray\n"] * 4])
    site.run()
    assert site.outcomes() == {"published": 72, "malformed": 4}
