"""One model's work in a run: stage the rows of its job, and commit them.

The `stored` materialization drives this, and runs the SQL and the audit in between.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.store import files, periods, schemas
from datadiet.store.commit import Commit
from datadiet.store.forgotten import Forgotten
from datadiet.store.jobs import Job, Planner
from datadiet.store.models import TYPES, Model
from datadiet.store.narrowing import Narrowing
from datadiet.store.tables import File, Part
from python_udfs.errors import DietError

if TYPE_CHECKING:
    from datadiet.store.run import Run

MONTH = "year(period_start) * 100 + month(period_start)"


@dataclass(frozen=True)
class Layout:
    """How the engine writes a model's rows: a folder for each value of the SQL `file_key`. The
    declared `columns` come first, so that a file can move into its table as it is."""

    file_key: str | None
    order: list[str]
    compression: str
    columns: tuple[str, ...] = ()

    @classmethod
    def of(cls, model: Model, planner: Planner, has_one_period: bool) -> Layout:
        """A lasting table has a file for each month. It is sorted, as the order in which rows came
        would show who read what. A private file holds only days that expire together."""
        is_split = model.has_periods and not has_one_period
        columns = tuple(column.name for column in model.columns if model.schema)
        if model.zone != "private":
            order = model.meta.get("order", [column.name for column in model.columns])
            by_month = f"coalesce({MONTH}, 0)" if is_split else None
            return cls(by_month, ["period_start"] * is_split + order, "zstd", columns)
        is_old = f"cast(period_start as date) <= date '{planner.last_expired_day}'"
        day = f"coalesce(if({is_old}, year(period_start), ({MONTH}) * 100 + day(period_start)), 0)"
        return cls(day if is_split else None, model.meta.get("order", []), "snappy", columns)


class Build:
    def __init__(self, run: Run, model: Model, job: Job) -> None:
        self.run, self.model, self.job = run, model, job
        self.planner, self.home, self.engine = run.planner, run.home, run.engine
        self.stage, self.table = self.home.stage / model.name, self.planner.table(model.name)
        # Each engine has its own hash, so neither can go on from the other's keys.
        key = f"{job.key}_{type(self.engine).__name__}"
        self.scratch = self.home.scratch / model.owner.name / key
        self.layout = Layout.of(model, self.planner, len(job.writes) == 1)
        self.narrow = Narrowing(self, model.meta.get("window"))
        self.is_staged = False
        files.remove(self.stage)

    @staticmethod
    def plan(planner: Planner, model: Model, redo: bool = False) -> Job:
        """A kind that plans only as it starts, as by reading files, has no job beforehand."""
        return Job()

    @property
    def has_work(self) -> bool:
        return bool(self.job.writes)

    @property
    def is_void(self) -> bool:
        """Whether the parent that `meta.rows_from` names has no row for the job."""
        parent = self.planner.models.get(self.model.meta.get("rows_from", ""))
        if parent is None:
            return False
        parts = self.planner.visible(self.job, self.model, parent)
        return not self.planner.table(parent.name).files_of(parts)

    @property
    def may_have_more(self) -> bool:
        """Whether to plan again once this has committed."""
        return False

    def source(self, name: str) -> str | None:
        """The rows of a table of the source `inputs`, for a kind that has any."""
        return None

    def folder(self, pass_number: int = 1) -> Path:
        (folder := self.stage / str(pass_number)).mkdir(parents=True, exist_ok=True)
        return folder

    def query(self, code: str) -> str:
        """A model's SQL as a subquery. One without declared columns has those that it selects."""
        rows = f"(\n{self.narrow(code)}\n)"
        if self.model.schema is None:
            self.declare(self.engine.describe(rows))
        return self.rows(rows)

    def rows(self, rows: str) -> str:
        """What is staged of a model's rows: those of its job, with nothing forgotten in them."""
        if "window" in self.model.meta and self.model.has_periods:
            rows = f"(select * from {rows} as all_rows where {periods.condition(self.job.periods)})"
        if self.model.zone != "private" and self.model.schema:
            kinds = {column.name: column.kind for column in self.model.columns}
            types = {field.name: field.type for field in self.model.schema}
            schema = pa.schema(types | {"period_start": TYPES["timestamp"]})
            rows = f"({Forgotten.of(self.home.state).rows(f'select * from {rows}', kinds, schema)})"
        return rows

    def declare(self, schema: pa.Schema) -> None:
        if self.model.has_periods and "period_start" not in schema.names:
            raise DietError(f"{self.model.name} must select period_start, by which it expires.")
        schemas.conform(self.table, self.model, schema)

    def check_contract(self) -> None:
        self.stage.mkdir(parents=True, exist_ok=True)
        staged = files.parquet_files(self.stage)
        if staged and self.model.schema is None:
            self.declare(pq.read_schema(staged[0]))
        if found := {why for file in staged for why in schemas.breaches(self.model, file, True)}:
            raise DietError(f"{self.model.name} breaks its contract: {'; '.join(sorted(found))}.")
        self.is_staged, self.run.staged[self.model.name] = True, self

    def replaced(self, model: Model) -> set[Part]:
        if model.grows:
            return set()
        parts, redone = self.planner.table(model.name).parts, self.job.periods
        return {part for part in parts if part.period in redone or not model.has_periods}

    def add_to(self, commit: Commit) -> None:
        for model in self.model.tables:
            folder = self.stage if model is self.model else self.scratch / model.name
            table, paths = self.planner.table(model.name), files.parquet_files(folder)
            commit.drop(table, self.replaced(model))
            if model.has_periods:
                staged = [File.staged(path, self.job.writes, model.name) for path in paths]
            else:
                staged = [File.of_one(path, self.job.writes[0]) for path in paths]
            commit.add(table, self.job.writes, staged)

    def commit(self) -> None:
        staged = self.run.staged.values()
        builds = [*(b for b in staged if b.model.meta.get("commits_with") == self.model.name), self]
        commit = Commit(self.home)
        for build in builds:
            build.add_to(commit)
        commit.apply()
        for build in builds:
            files.remove(build.scratch.parent)
            build.discard()

    def discard(self) -> None:
        self.run.staged.pop(self.model.name, None)
        files.remove(self.stage)

    def refuse(self, test: str, offenders: int) -> None:
        self.discard()
        raise DietError(
            f"The audit refused {self.model.name}: {test} found {offenders} offenders. "
            "Nothing of it was published."
        )
