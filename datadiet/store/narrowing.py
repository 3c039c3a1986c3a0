"""A model is written for whole tables. Here each is replaced by the rows that its job is about."""

import json
import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.store import files, periods
from datadiet.store.engine import HISTORY_SCHEMA, SCHEMA
from datadiet.store.models import Model
from datadiet.store.tables import Part, Table

if TYPE_CHECKING:
    from datadiet.store.build import Build

RELATION = re.compile(rf"\b(?:memory\.)?({SCHEMA}\w*)\.(\w+)")
QUOTED = re.compile(rf'(?:\\?"memory\\?"\.)?\\?["`]({SCHEMA}\w*)\\?["`]\.\\?["`](\w+)\\?["`]')
type ReadFiles = Callable[[Sequence[Path]], str]


def unquoted(code: str) -> str:
    """A user's project may have dbt quote the names of tables."""
    return QUOTED.sub(r"\1.\2", code)


def read_parts(read: ReadFiles, table: Table, parts: Collection[Part], spill: Path) -> str | None:
    """What stands after `from` for some parts of a table, or None if they have no rows."""
    by_others: dict[frozenset[str], list[Path]] = defaultdict(list)
    for file in table.files_of(parts):
        path, others = file.path, frozenset(p.period for p in file.parts if p not in parts)
        if others and not table.is_private:
            spill.mkdir(exist_ok=True)
            path, others = spill / f"{uuid.uuid4()}.parquet", frozenset()
            pq.write_table(pa.concat_tables(table.rows(file, parts)), path)
        by_others[others].append(path)
    queries = [
        f"select * from {read(paths)}" + f" where not {periods.condition(others)}" * bool(others)
        for others, paths in by_others.items()
    ]
    return f"({' union all '.join(queries)})" if queries else None


@dataclass
class Narrowing:
    """A job sees only the rows that it has yet to read. With `is_whole` it sees all that its
    periods will have once it commits, and with a `window` all that the days around them will."""

    build: Build
    window: list[int] | None = None
    is_whole: bool = False

    def __call__(self, code: str, language: str = "sql") -> str:
        def files_for(match: re.Match[str]) -> str:
            rows = self.relation(match[1], match[2]) or match[0]
            # In a Python model, dbt has put the name inside a string.
            return json.dumps(rows, ensure_ascii=False)[1:-1] if language == "python" else rows

        return RELATION.sub(files_for, unquoted(code))

    def relation(self, schema: str, name: str) -> str | None:
        build, planner = self.build, self.build.planner
        if schema not in (SCHEMA, HISTORY_SCHEMA) or name not in planner.models:
            return build.source(name)
        model, job = planner.models[name], build.job
        if model.storage == "view":
            return f"({self(build.home.state['views'][name])})"
        if model.schema is None and not planner.table(name).schema_file.exists():
            return None
        is_own = model.owner is build.model.owner
        held = planner.visible(job, build.model, model, self.window)
        length = planner.length(build.model)
        new = {
            part
            for part in ([] if is_own else planner.visible(job, build.model, model))
            if not model.grows
            or part.number > job.done.get(periods.enclosing(part.period, length), -1)
        }
        if schema == HISTORY_SCHEMA and model.storage != "scratch":
            return self.read(model, held - new)
        parts = held if self.is_whole or (self.window and not is_own) else new
        if staging := build if model is build.model else build.run.staged.get(name):
            is_seen = is_own or self.is_whole
            return (
                self.read(model, parts - staging.replaced(model), staging.stage)
                if is_seen
                else self.read(model, parts)
            )
        return self.read(model, parts, build.scratch / name if is_own else None)

    def read(self, model: Model, parts: Collection[Part], staged: Path | None = None) -> str:
        build, table = self.build, self.build.planner.table(model.name)
        repeats = model.name == build.model.meta.get("repeats") and not build.is_staged
        read = build.engine.read_repeated if repeats else build.engine.read_files
        stored = read_parts(read, table, parts, build.home.spill)
        new = read(found) if (found := files.parquet_files(staged) if staged else []) else None
        if stored and new:
            select = f"select {', '.join(table.schema.names)} from"
            return f"({select} {stored} union all {select} {new})"
        return stored or new or build.engine.no_rows(model.schema or table.schema)
