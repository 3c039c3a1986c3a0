"""A site's event folders and allow-list, and what a run retains of them."""

import json

import duckdb
import pyarrow.parquet as pq
from support import DAY

from datadiet.cli import main

DT = f"{DAY:%Y-%m-%d}T12:00:00Z"


class Events:
    def __init__(self, site):
        self.site, self.folder = site, site.folder / "events"
        self.list = site.folder / "allowlist.yaml"
        self.settings = {"events_path": str(self.folder), "allowlist_path": str(self.list)}

    def path(self, name):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def write(self, name, *events):
        lines = (e if isinstance(e, str) else json.dumps({"dt": DT} | e) for e in events)
        self.path(name).write_text("".join(f"{line}\n" for line in lines))

    def run(self, allowlist=None, **settings):
        if allowlist:
            self.list.write_text(allowlist)
        self.site.run(**self.settings | settings)

    def files(self, table):
        return sorted((self.site.home / "retained/events_sanitized" / table).glob("[0-9]*.parquet"))

    def rows(self, table):
        """Through the analysts' catalog. All the files must have one schema."""
        assert len({pq.read_schema(file) for file in self.files(table)}) == 1
        with duckdb.connect(self.site.home / "retained/marts.duckdb", read_only=True) as db:
            query = f"select * exclude period_start from events_sanitized.{table}"
            return db.sql(f"{query} order by period_start, columns(*)").to_arrow_table().to_pylist()

    def values(self, table, column):
        return sorted(row[column] for row in self.rows(table) if row[column] is not None)

    def accounting(self):
        query = "select outcome, sum(event_count) from event_accounting group by 1"
        return dict(self.site.query(query))

    def salt(self):
        [file] = (self.site.home / "private/_salts").iterdir()
        return file

    def command(self, capsys, *arguments):
        capsys.readouterr()
        status = main([*arguments, "--vars", json.dumps(self.settings)])
        return status, capsys.readouterr().out
