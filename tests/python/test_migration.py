"""A home that version 0.1.0 really made, with every area filled, opens whole."""

import itertools
import json
import os
import re
import shutil
import subprocess
from datetime import timedelta

import pytest
import yaml
from support import DAY, Site, crowd, find, line

from datadiet.store import files
from python_udfs.errors import DietError

TOKEN = "/share/k3J9x7Qp2LmZ8vB4nT6w"
MAIL = "ada@example.org"
# The tables that today's rules rewrite, with what must add up. All others keep their very rows.
REWRITTEN = {
    **{f"pageviews_{name}": "view_count" for name in ("sanitized", "by_page_daily")},
    "pageviews_by_country_daily": "view_count",
    "unique_devices_daily": "uniques_estimate",
    "unique_devices_monthly": "uniques_estimate",
    "app_quality_daily": "id_count",
    "information_loss": "view_count",
}


def with_host(lines):
    """As the demo logs them."""
    return [f'example.org {text[:-1]} "-"\n' for text in lines]


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    if not (program := os.environ.get("DATADIET_RELEASED")):
        pytest.skip("DATADIET_RELEASED is not set: see `make released`")
    site = Site(tmp_path_factory.mktemp("old"))
    demo, environment = site.folder / "demo", os.environ | {"PYTHONPATH": ""}
    subprocess.run([program, "demo", "--folder", demo], check=True, env=environment)
    late = crowd() + [line(f"198.51.{n + 1}.100", TOKEN) for n in range(12)]
    (demo / "inputs/logs/late.log").write_text("".join(with_host(late)))
    event = {"dt": f"{DAY:%FT%TZ}", "action": "share", "target": f"to {MAIL}"}
    (demo / "inputs/events/clicks/late.jsonl").write_text(json.dumps(event) + "\n")
    environment["DATADIET_HOME"] = str(site.home)
    (demo / "warehouse").rename(site.home)
    subprocess.run([program, "run"], check=True, cwd=demo, env=environment)
    site.settings = yaml.safe_load((demo / "datadiet.yml").read_text())
    site.settings["protected_countries"] = ["DE"]
    return site


def copy_of(old, folder):
    site = Site(folder)
    site.settings = dict(old.settings)
    shutil.copytree(old.home, site.home)
    return site


@pytest.fixture(scope="module")
def migrated(old, tmp_path_factory):
    site = copy_of(old, tmp_path_factory.mktemp("migrated"))
    site.output = site.call("datadiet", "run")
    return site


def test_every_row_is_still_there(old, migrated):
    assert "Migrating" in migrated.output
    lasting = [f.parent.name for f in old.home.glob("[pr][ue]*/**/empty.parquet")]
    assert len(lasting) == 16
    for table in lasting:
        columns = [name for name, *_ in old.query(f"describe {table}")]
        rows = f"""select "{'", "'.join(columns)}" from {table} order by all"""
        if table in REWRITTEN:
            rows = f"select {columns[0]}, sum({REWRITTEN[table]}) from {table} group by 1"
            rows += " order by 1"
        before = old.query(rows)
        assert before, table
        assert migrated.query(rows) == before, table
    assert migrated.gate() == set()


def test_public_meets_the_new_rules(old, migrated):
    for text in (TOKEN, "Germany"):
        assert find(text, old.home / "public") and not find(text, migrated.home / "public")
    assert not (migrated.home / "public/pageviews_sanitized").exists()
    assert find("Germany", migrated.home / "retained/pageviews_sanitized")
    assert not find(TOKEN, migrated.home / "retained")
    assert migrated.query("select distinct referer_class from pageviews_sanitized") == [
        ("unknown",)
    ]


def test_it_goes_on_and_forgets_what_the_new_rules_would_not_keep(migrated, tmp_path):
    assert "older rows with exact counts" in migrated.output
    assert "target holds e-mail addresses" in migrated.output and MAIL not in migrated.output
    site = copy_of(migrated, tmp_path)
    before = sum(site.outcomes().values())
    checksum = re.search(r"--execute (\w+)", site.call("datadiet", "forget"))[1]
    site.call("datadiet", "forget", "--execute", checksum)
    assert not find(MAIL, site.home / "retained")

    late = site.write(with_host(crowd(network="203.0.113", at=DAY + timedelta(days=1))))
    site.run(webrequest_path=[site.settings["webrequest_path"], late])
    assert sum(site.outcomes().values()) == before + 72
    assert site.gate() == set()


def test_it_can_be_stopped_anywhere(old, migrated, tmp_path, monkeypatch):
    site, numbers, stops = copy_of(old, tmp_path), itertools.count(1), 0

    def failing(function):
        def sometimes(*arguments):
            if next(numbers) % 59 == 0:
                raise OSError(28, "No space left on device")
            return function(*arguments)

        return sometimes

    with monkeypatch.context() as patch:
        for name in ("move_into_place", "replace_file"):
            patch.setattr(files, name, failing(getattr(files, name)))
        while json.loads((site.home / "state.json").read_text())["format_version"] == 1:
            with pytest.raises(DietError, match="No space left"):
                site.run()
            stops += 1
    assert stops > 5
    site.run()
    assert site.marts() == migrated.marts()
