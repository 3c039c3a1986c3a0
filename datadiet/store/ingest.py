"""The kind of model that stores the rows of new input files, each once.

`datadiet/inputs/load.py` says which files are new and reads them. The materialization stages their
rows, and then goes through `survey` and `judge` with their counts.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from datadiet.store import files, periods
from datadiet.store.build import Build
from datadiet.store.commit import Commit
from datadiet.store.jobs import Job
from datadiet.store.models import Model
from datadiet.store.tables import File, Part

if TYPE_CHECKING:
    from datadiet.store.run import Run

# A row for each `period_key` and `source_id`, with its `row_count`.
type Counts = Sequence[Mapping[str, Any]]


class Ingest(Build):
    def __init__(self, run: Run, model: Model, job: Job) -> None:
        super().__init__(run, model, job)
        self.batch = 0  # The number of this load.
        self.left_out: set[int] = set()  # Files, by `source_id`, of which nothing is stored.
        self.may_be_reformatted = False  # Whether unreadable lines may be stored as readable ones.
        self.may_have_twins = False  # Whether a row may be in another file, in another format.
        self.rewrite = self.stage.with_name(f"{model.name}.rewritten")
        self.lost = self.planner.lost(model)
        self.counted_in = self.planner.models[model.meta["counted_in"]]
        self.counted = self.planner.table(self.counted_in.name).latest().keys()

    def period(self, row: Mapping[str, Any]) -> str:
        return periods.from_key(int(row["period_key"]), self.planner.now)

    def takes_rows(self, period: str, row_count: int) -> bool:
        """New rows of a period whose earlier ones are gone cannot be told from those. So it is
        loaded again only if all that was made of it can be redone, and from no fewer rows."""
        if period not in self.lost or period not in self.counted:
            return True
        if self.counted_in.grows or period[:10] <= self.planner.last_expired_day:
            return False
        return row_count >= self.home.state.get("counted", {}).get(self.model.name, {}).get(
            period, 0
        )

    def survey(self, counts: Counts) -> None:
        """Work out which staged rows must go, and in which periods rows may be copies."""
        sizes: Counter[str] = Counter()
        for row in (row for row in counts if row["source_id"] not in self.left_out):
            sizes[self.period(row)] += int(row["row_count"])
        forgotten = self.home.state.get("forgotten_days", [])
        dated = filter(periods.is_dated, sizes)
        closed = {p for p in dated if p[:10] in forgotten or not self.takes_rows(p, sizes[p])}
        self.ignored = sum(sizes[period] for period in closed)
        conditions = [periods.condition(closed)] * bool(closed)
        touched = closed | {self.period(r) for r in counts if r["source_id"] in self.left_out}
        if self.left_out:
            conditions.append(f"source_id in ({', '.join(map(str, self.left_out))})")
        # A file that is read again after a loss has had its unreadable lines counted.
        is_known = any(not periods.is_dated(period) for period in self.lost)
        if again := {
            str(r["source_id"]) for r in counts if is_known and self.period(r) in self.lost
        }:
            conditions.append(f"(period_start is null and source_id in ({', '.join(again)}))")
            touched.add(periods.undated(self.planner.now))
        self.unwanted = " or ".join(conditions) or "false"

        sources, stored = Counter(map(self.period, counts)), self.table.latest()
        # A line that was dated too far ahead is among the undated, and may have a period now.
        has_undated = not all(map(periods.is_dated, stored))
        touched |= {p for p, n in sources.items() if n > 1 or p in stored or has_undated}
        touched |= {p for p in sources if self.may_be_reformatted and not periods.is_dated(p)}
        self.job.writes = [Part(period, self.batch) for period in sorted(sources)]
        staged = self.staged_files(self.stage)
        folders = {f.path.parent for f in staged if any(p.period in touched for p in f.parts)}
        self.to_rewrite = [file for file in staged if file.path.parent in folders]
        self.rewritten = {part.period for file in self.to_rewrite for part in file.parts}

    def staged_files(self, folder: Path) -> list[File]:
        return [
            File.staged(p, self.job.writes, self.model.name) for p in files.parquet_files(folder)
        ]

    def rows_to_compare(self) -> dict[str, str | None]:
        """The staged rows that may be copies, and the stored rows they may be copies of."""
        parts = self.table.parts
        stored = {p for p in parts if p.period in self.rewritten or not periods.is_dated(p.period)}
        staged = self.engine.read_files([file.path for file in self.to_rewrite])
        files.remove(self.rewrite)
        self.rewrite.mkdir()
        return {
            "staged": f"(select * from {staged} where not ({self.unwanted}))",
            "stored": self.narrow.read(self.model, stored),
            "others": self.narrow.read(self.model, parts - stored)
            if self.may_be_reformatted
            else None,
        }

    def rewritten_rows(self) -> str:
        return self.narrow.read(self.model, [], self.rewrite)

    def judge(self, unseen: Counts) -> bool:
        """`unseen` counts what is left of the rewritten periods. False asks for another survey,
        as after adding to `left_out`."""
        for file in self.to_rewrite:
            file.path.unlink()
        if self.to_rewrite:
            self.rewrite.rename(self.stage / "rewritten")
        if self.ignored:
            self.run.notes.append(
                f"{self.model.meta['input']}: ignored {self.ignored:,} rows of periods that were "
                "counted before, and whose private rows are gone."
            )
        return True

    def add_to(self, commit: Commit) -> None:
        staged = self.staged_files(self.stage)
        self.job.writes = sorted({part for file in staged for part in file.parts})
        commit.add(self.table, self.job.writes, staged)
        self.undo_counts(commit, {p for p in self.lost & self.job.periods if periods.is_dated(p)})
        if not self.counted_in.grows:
            self.record_sizes(commit, staged)

    def undo_counts(self, commit: Commit, reloaded: set[str]) -> None:
        """A sum over the lost rows of a period that is loaded again would count them twice, so it
        is made anew. What has reached `public/` stays, and its release is not repeated."""
        length = self.planner.length(self.model)
        for model in self.model.descendants if reloaded else ():
            is_sum = model.storage == "derived" and model.grows and model.zone != "public"
            if is_sum and self.planner.length(model) == length:
                table = self.planner.table(model.name)
                commit.drop(table, [part for part in table.parts if part.period in reloaded])

    def record_sizes(self, commit: Commit, staged: list[File]) -> None:
        """Of the closed periods within retention, for `takes_rows`."""
        sizes: Counter[str] = Counter()
        for part, count in (run for file in self.table.files + staged for run in file.runs):
            sizes[part.period] += count * self.planner.is_closed(part.period, self.model)
        counted = self.home.state.get("counted", {})
        known = counted.get(self.model.name, {}) | sizes
        recent = {p: n for p, n in known.items() if p[:10] > self.planner.last_expired_day}
        commit.state["counted"] = counted | {self.model.name: recent}

    def discard(self) -> None:
        files.remove(self.rewrite)
        super().discard()
