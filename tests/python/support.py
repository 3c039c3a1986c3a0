"""Drive the real product from tests: in this process for speed, or as users start it."""

import json
import os
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.commands import run, test
from datadiet.dbt_plugin.project import PROJECT, Dbt
from datadiet.store.catalog import read_table

BIN = Path(sys.executable).parent
NOW = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
DAY = NOW.replace(hour=0, minute=0, second=0) - timedelta(days=5)
FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
# A crowd has one browser, which is no evidence that its pages are known to all.
LISTED = {"public_pages": "/page-[0-9]+"}


def line(ip, path="/", at=DAY, agent=FIREFOX, status=200, method="GET"):
    """One line of a combined log."""
    request = f'"{method} {path} HTTP/1.1" {status} 512'
    return f'{ip} - - [{at:%d/%b/%Y:%H:%M:%S} +0000] {request} "-" "{agent}"\n'


def crowd(ips=12, pages=6, network="198.51.100", **request):
    """Lines in which each IP reads each page: one safe bucket, with its titles shown.

    Each IP has a network of its own: "198.51.100" gives 198.51.1.100, 198.51.2.100 and so on.
    """
    first, _, last = network.rpartition(".")
    return [
        line(f"{first}.{n + 1}.{last}", f"/page-{p}", **request)
        for n in range(ips)
        for p in range(pages)
    ]


class Site:
    def __init__(self, folder, target="duckdb"):
        self.folder, self.home, self.logs = folder, folder / "home", folder / "logs"
        self.project, self.target = PROJECT, target
        self.settings = dict(LISTED)  # For every run and gate.
        self.logs.mkdir(parents=True)

    def write(self, lines, name="access.log"):
        path = self.logs / name
        path.write_bytes(lines if isinstance(lines, bytes) else "".join(lines).encode())
        return path

    def in_process(self, settings):
        os.environ["DATADIET_HOME"] = str(self.home)
        return Dbt(json.loads(json.dumps(self.settings | settings, default=str)), self.target)

    def run(self, **settings):
        """Raises DietError where `datadiet run` would fail. Reads `self.logs` if it has files."""
        logs = {"webrequest_path": self.logs} if any(self.logs.iterdir()) else {}
        run.run(self.in_process(logs | settings))

    def gate(self, **settings):
        """The names of the tests that fail."""
        return {name for name, why in test.check(self.in_process(settings)).items() if why}

    def start(self, program, *arguments, **settings):
        command = [
            BIN / program,
            *arguments,
            "--vars",
            json.dumps(self.settings | settings, default=str),
        ]
        environment = {
            "DATADIET_HOME": str(self.home),
            "DBT_TARGET_PATH": str(self.folder / "dbt/target"),
            "DBT_LOG_PATH": str(self.folder / "dbt/logs"),
        }
        return subprocess.Popen(
            command,
            cwd=self.project if program == "dbt" else self.folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def call(self, program, *arguments, succeeds=True, **settings):
        """Run `dbt` or `datadiet` as a process, and return what it printed."""
        process = self.start(program, *arguments, **settings)
        output = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, output
        return output

    def edit_project(self, path, old, new):
        """Change a file in a copy of the project, which `call("dbt", ...)` then uses."""
        if self.project == PROJECT:
            self.project = self.folder / "project"
            for name in (
                "analyses",
                "macros",
                "models",
                "seeds",
                "tests/generic",
                "tests/singular",
            ):
                shutil.copytree(PROJECT / name, self.project / name)
            for name in ("dbt_project.yml", "profiles.yml"):
                shutil.copy(PROJECT / name, self.project)
        file = self.project / path
        text = file.read_text() if file.exists() else ""
        assert old in text
        file.write_text(text.replace(old, new))

    def query(self, sql):
        """Stored tables of any zone go by their plain names."""
        with duckdb.connect() as db:
            for file in self.home.glob("*/**/empty.parquet"):
                if not file.parent.name[0].isdigit() and f"{file.parent.name}" in sql:
                    db.execute(
                        f'create view "{file.parent.name}" as from {read_table(file.parent)}'
                    )
            return db.execute(sql).fetchall()

    def outcomes(self):
        return dict(
            self.query("select outcome, sum(request_count) from request_accounting group by 1")
        )

    def marts(self, zones=("public", "retained")):
        """Every row of every view in the analysts' catalogs."""
        found = {}
        for zone in zones:
            with duckdb.connect(self.home / zone / "marts.duckdb", read_only=True) as db:
                views = db.sql(
                    "select schema_name, view_name from duckdb_views() where not internal"
                )
                for schema, name in views.fetchall():
                    found[name] = db.sql(f'from "{schema}"."{name}" order by all').fetchall()
        return found

    def age(self, days):
        """Make it look as if the home was last written some days ago."""
        then = time.time() - days * 86400
        for path in self.home.rglob("*"):
            os.utime(path, (then, then))


def find(text, *folders):
    """The files that hold a text: in their bytes or, for Parquet, in any value."""
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return [path for path in files if text.encode() in path.read_bytes() or in_parquet(text, path)]


def in_parquet(text, path):
    try:
        return path.suffix == ".parquet" and text in str(pq.read_table(path).to_pydict())
    except pa.ArrowInvalid:
        return False
