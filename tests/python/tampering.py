"""Put the gate's own queries to a copy of a home in memory, so that a fault needs no dbt call."""

import duckdb

from datadiet.dbt_plugin.project import PROJECT
from datadiet.store.sql import read_seed


class Gate:
    def __init__(self, site, names, **settings):
        """Runs the whole gate, which must pass, and keeps the queries of the tests in `names`."""
        results = site.in_process(settings).invoke("test", "--resource-type=test")
        tests = [result for result in results if result.node.resource_type == "test"]
        failed = {test.node.name: test.message for test in tests if test.status != "pass"}
        assert not failed, failed
        queries = {test.node.name: test.node.compiled_code for test in tests}
        self.queries = {name: queries[name] for name in names}
        self.db = duckdb.connect()
        self.db.sql("create schema datadiet; use datadiet")
        for seed in PROJECT.glob("seeds/*.csv"):
            self.db.sql(f"create table {seed.stem} as from {read_seed(seed)}")
        for table in (file.parent for file in site.home.glob("*/*/empty.parquet")):
            self.db.sql(f"create table {table.name} as from '{table}/*.parquet'")
        assert self.failing_after("select 1") == set()

    def failing_after(self, change):
        self.db.begin()
        try:
            self.db.execute(change).fetchall()
            return {name for name, query in self.queries.items() if self.db.sql(query).fetchall()}
        finally:
            self.db.rollback()
