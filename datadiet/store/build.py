"""One model's turn in a run: point its SQL at the pending parts, stage, and move into place.

The `stored` materialization drives this, and runs the SQL and the audit in between.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from datadiet.store import contracts, files, periods
from datadiet.store.engine import HISTORY_SCHEMA, SCHEMA, Engine
from datadiet.store.jobs import Job, Planner
from datadiet.store.models import Model
from datadiet.store.policy import stored_parents
from datadiet.store.tables import Part
from python_udfs.errors import DietError

RELATION = re.compile(rf"\b(?:memory\.)?({SCHEMA}\w*)\.(\w+)")
PARTITION = "period_key"
TEMPORARY = ("scratch", "companion")


def partition(folder: Path, period: str) -> Path:
    return folder / f"{PARTITION}={periods.key(period)}"


@dataclass(frozen=True)
class Layout:
    """How the engine writes a model's rows.

    `period` is the column to make a folder for each value of, if any. A model whose own columns
    do not give the period selects `period_start` too, and `drops_period` leaves it out again.
    Lasting tables are sorted, as the order in which rows came would show who read what. Those
    that follow a public table have no such order to lose. `only_key` names the period where the
    job has just one, which spares telling the rows apart.
    """

    period: str | None
    drops_period: bool
    order: list[str]
    compression: str
    only_key: int | None = None

    @classmethod
    def of(cls, model: Model, models: Mapping[str, Model]) -> Layout:
        names = [column.name for column in model.columns]
        period = None if model.storage in ("scratch", "snapshot") else "period_start"
        is_lasting = model.zone != "private"
        is_rollup = all(parent.zone == "public" for parent in stored_parents(model, models))
        return cls(
            period=period,
            drops_period=bool(period) and period not in names,
            order=model.meta.get("order", names if is_lasting and not is_rollup else []),
            compression="zstd" if is_lasting else "snappy",
        )


@dataclass
class Build:
    planner: Planner
    engine: Engine
    model: Model
    job: Job

    def __post_init__(self) -> None:
        self.home = self.planner.home
        self.stage = self.home.stage / self.model.name
        # Each engine has its own hash, so neither can go on from the other's keys.
        stamp = f"{self.job.stamp}_{type(self.engine).__name__}"
        self.scratch = self.home.scratch / self.model.owner / stamp
        self.layout = Layout.of(self.model, self.planner.models)
        files.remove(self.stage)
        self.stage.mkdir(parents=True)
        self.is_staged = False
        if len(self.job.writes) == 1:
            self.expect_only(self.job.writes[0].period)

    def expect_only(self, period: str) -> None:
        if self.layout.period:
            self.layout = replace(self.layout, only_key=periods.key(period))
            partition(self.stage, period).mkdir()

    def unbuilt_parent(self) -> str | None:
        """A parent that has yet to do its share, as when `--select` left it out."""
        for parent in stored_parents(self.model, self.planner.models):
            if self.is_temporary(parent):
                if not (self.scratch / parent.name).exists():
                    return parent.name
            elif parent.storage in ("follow", "refresh"):
                lacking = self.planner.job(parent).writes
                if any(map(self.job.reads, lacking)):
                    return parent.name
        return None

    def is_temporary(self, model: Model) -> bool:
        return model.storage in TEMPORARY and model.owner == self.model.owner

    def narrow(self, code: str, language: str = "sql") -> str:
        """Replace each stored table in `code` by the files that this job is about."""

        def files_for(match: re.Match[str]) -> str:
            rows = self.relation(match[1], match[2]) or match[0]
            # In a Python model, dbt has put the name inside a string.
            return json.dumps(rows, ensure_ascii=False)[1:-1] if language == "python" else rows

        return RELATION.sub(files_for, code)

    def relation(self, schema: str, name: str) -> str | None:
        model = self.planner.models.get(name)
        if model is None or schema not in (SCHEMA, HISTORY_SCHEMA):
            return None
        table = self.planner.table(name)
        if schema == SCHEMA and (model is self.model or self.is_temporary(model)):
            folders = [self.stage if model is self.model else self.scratch / name]
        else:
            wanted = self.job.reads if schema == SCHEMA else self.job.reads_history
            folders = [table.path(part) for part in sorted(table.parts) if wanted(part)]
        return self.read(folders, model)

    def read(self, folders: list[Path], model: Model) -> str:
        found = [file for folder in folders for file in files.parquet_files(folder)]
        if not found:
            return self.engine.no_rows(model.schema)
        if model.name == self.model.meta.get("repeats") and not self.is_staged:
            return self.engine.read_repeated(found)
        return self.engine.read_files(found)

    def check_contract(self) -> None:
        self.is_staged = True
        staged = files.parquet_files(self.stage) if self.model.storage != "snapshot" else []
        if found := {breach for file in staged for breach in contracts.breaches(self.model, file)}:
            raise DietError(f"{self.model.name} breaks its contract: {'; '.join(sorted(found))}.")

    def commit(self) -> None:
        if self.model.storage in TEMPORARY:
            self.keep_as_scratch()
            return
        for companion in self.planner.models.values():
            if companion.storage == "companion" and companion.owner == self.model.name:
                for part in self.job.writes:
                    self.add(companion, part, partition(self.scratch / companion.name, part.period))
        for part in self.job.writes:
            staged = partition(self.stage, part.period) if self.layout.period else self.stage
            self.add(self.model, part, staged)
        files.remove(self.scratch.parent)
        files.remove(self.stage)

    def keep_as_scratch(self) -> None:
        for other in set(self.scratch.parent.glob("*")) - {self.scratch}:
            files.remove(other)
        self.scratch.mkdir(parents=True, exist_ok=True)
        files.remove(self.scratch / self.model.name)
        self.stage.rename(self.scratch / self.model.name)

    def add(self, model: Model, part: Part, staged: Path) -> None:
        table = self.planner.table(model.name)
        table.add(part, staged)
        if model.storage in ("refresh", "snapshot"):
            for old in table.parts - {part}:
                if model.storage == "snapshot" or old.period == part.period:
                    table.drop(old, self.home.stage)

    def discard(self) -> None:
        files.remove(self.stage)

    def refuse(self, test: str, offenders: int) -> None:
        self.discard()
        raise DietError(
            f"The audit refused {self.model.name}: {test} found {offenders} offenders. "
            "Nothing of it was published."
        )
