"""A server's log format changes while runs go on."""

import gzip
from datetime import timedelta

import pytest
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
        site.run()
    site.run(**NEW)
    assert site.outcomes() == {"published": 102}
    assert site.gate() == set()


def test_a_few_stray_lines_are_no_change(site):
    site.write(crowd())
    site.run()
    site.write([*crowd(), *["stray\n"] * 4])
    site.run()
    assert site.outcomes() == {"published": 72, "malformed": 4}
