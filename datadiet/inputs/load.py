"""An input's work in a run: read the files that are new or changed, and judge what they hold."""

from collections.abc import Iterator
from datetime import UTC, datetime

from datadiet.inputs import checks
from datadiet.inputs.base import Reader
from datadiet.inputs.checks import Checks, grouped, is_most, tally
from datadiet.inputs.files import InputFile, Ledger, fetched, list_files, patterns_of
from datadiet.inputs.visits import VisitReader
from datadiet.inputs.webrequests import WebrequestReader
from datadiet.store import files, periods
from datadiet.store.build import Layout
from datadiet.store.ingest import Counts, Ingest
from datadiet.store.jobs import Job
from datadiet.store.models import Model
from datadiet.store.run import Run
from python_udfs.errors import DietError

MOST_FILES_NAMED = 10
EVER = datetime.min.replace(tzinfo=UTC)


def open_ledger(run: Run) -> Ledger:
    """One for all of a run's inputs, which load side by side. Where rows have expired before they
    were counted, it forgets what was read, so that they are loaded again."""
    if "ledger" not in run.shared:
        ledger, uncounted = Ledger(run.home), {}
        for name, (counted_in, loaded) in ledger.content.get("uncounted", {}).items():
            waiting = set(loaded) - run.planner.table(counted_in).latest().keys()
            if lost := waiting - run.planner.table(name).latest().keys():
                known = run.home.state.setdefault("never_counted", {})
                known[name] = sorted(lost.union(known.get(name, [])))
                run.home.save()
                ledger.update(files={})
            uncounted[name] = [counted_in, sorted(waiting - lost)]
        ledger.update(uncounted=uncounted)
        run.shared["ledger"] = ledger = Ledger(run.home)
        run.at_close.append(lambda: files.remove(ledger.workspace))
        run.at_close.append(lambda: ledger.settle(run.models.keys() - run.finished))
    return run.shared["ledger"]


class Load(Ingest):
    reader_class: type[Reader]
    # What the materialization counts for each period and file.
    conditions = checks.UNREADABLE
    # What is wrong with unreadable rows, and what becomes of a few.
    unreadable_rows = "rows cannot be read."
    if_few = ""

    def __init__(self, run: Run, model: Model, job: Job) -> None:
        super().__init__(run, model, job)
        self.settings, self.ledger = self.planner.settings, open_ledger(run)
        self.setting = model.meta["input"]
        self.reader = self.reader_class(self.settings, self.ledger, self.planner.now)
        problems: list[str] = []
        self.listed = list_files(self.setting, self.settings[self.setting], problems)
        self.run.problems += sorted(set(problems))
        unread = [file for file in self.listed if not self.ledger.has_read(file)]
        self.new, failures = fetched(unread, self.reader.workspace)
        self.reasons: dict[str, str] = {}  # Why files are left out, by their names.
        for file, reason in failures.items():
            self.leave_out(file, reason, unfinished_since=EVER)
        if self.new:
            self.batch = self.home.next_number()
            self.tables = self.reader.open(self.engine, self.new)
            self.layout = Layout.of(model, self.planner, bool(self.reader.only_period))
        else:
            self.record()

    @property
    def has_work(self) -> bool:
        return bool(self.new)

    def source(self, name: str) -> str | None:
        rows = self.tables.get(name)
        return rows and f"(select *, {self.batch} as batch from {rows})"

    def leave_out(self, file: InputFile, reason: str, unfinished_since: datetime | None) -> None:
        """While the file may still be written, the periods that it may add to are not released."""
        if unfinished_since and file.may_be_written(self.planner.now):
            held = self.planner.held_back
            held[self.model] = min(unfinished_since, held.get(self.model, unfinished_since))
            reason += " Releases wait for it until an hour after its last change."
        self.reasons[file.name] = reason

    def survey(self, counts: Counts) -> None:
        unreadable = self.reader.unreadable()
        for source_id, file in enumerate(self.new):
            if file.name in unreadable and source_id not in self.left_out:
                reason, is_unfinished = unreadable[file.name]
                self.leave_out(file, reason, EVER if is_unfinished else None)
                self.left_out.add(source_id)
        self.read = [row for row in counts if row["source_id"] not in self.left_out]
        # Lines that do not fit today's format may have been stored under an earlier one.
        self.may_be_reformatted = bool(self.table.parts) and any(
            is_most(*tally(some, "unreadable"), share=0.01)
            for some in grouped(self.read, "source_id").values()
        )
        super().survey(counts)

    def judge(self, unseen: Counts) -> bool:
        new = [row for row in self.read if self.period(row) not in self.rewritten]
        found = Checks(self.new, self.read, [*new, *unseen], is_first_load=not self.table.parts)
        if misread := dict(self.misread_files(found)):
            for source_id, some in misread.items():
                self.leave_out_misread(source_id, f"{found.figures(some, 'unreadable')} ")
            return False
        for problem in self.stops(found):
            self.discard()
            raise DietError(problem)
        self.run.notes += self.reader.notes + first_few([*self.remarks(found)])
        return super().judge(unseen)

    def leave_out_misread(self, source_id: int, figures: str) -> None:
        """A log whose format has changed may add to its last period, but a stray file to none."""
        file = self.new[source_id]
        own = (self.period(row) for row in self.read if row["source_id"] == source_id)
        last = max(filter(periods.is_dated, own), default=None)
        since = periods.start(last) if last else None
        self.leave_out(file, figures + self.unreadable_rows + self.reader.first_misfit(file), since)
        self.left_out.add(source_id)

    def misread_files(self, found: Checks) -> Iterator[tuple[int, Counts]]:
        return found.files_without_a_row()

    def stops(self, found: Checks) -> Iterator[str]:
        """Signs that all of the area's numbers would be wrong."""
        return iter(())

    def remarks(self, found: Checks) -> Iterator[str]:
        for some in grouped(found.read, "source_id").values():
            if tally(some, "unreadable")[0]:
                yield f"{found.figures(some, 'unreadable')} {self.unreadable_rows} {self.if_few}"

    def commit(self) -> None:
        """A crash here is harmless: the files are read again, and stored rows known as copies."""
        super().commit()
        waiting = sorted(filter(periods.is_dated, self.table.latest().keys() - self.counted))
        mine = {self.model.name: [self.counted_in.name, waiting]}
        self.ledger.update(uncounted=self.ledger.content["uncounted"] | mine)
        self.ledger.need(self.new, self.counted_in.name)
        self.record()

    def record(self) -> None:
        skipped = self.reasons.keys() | {file.name for file in self.reader.unfinished}
        read = [file for file in self.listed if file.name not in skipped]
        gone = self.ledger.gone(self.settings[self.setting], self.listed)
        self.ledger.record(read, patterns_of(self.settings), self.reader.tails, gone)
        if self.reasons:
            self.run.problems += first_few([self.reasons[name] for name in sorted(self.reasons)])
            self.run.problems.append(
                f"{self.setting}: all else was loaded. Each run tries what was left out again."
            )


def first_few(messages: list[str]) -> list[str]:
    others = len(messages) - MOST_FILES_NAMED
    return messages[:MOST_FILES_NAMED] + [f"And so on, for {others:,} more."] * (others > 0)


class RequestLoad(Load):
    reader_class = WebrequestReader
    conditions = checks.REQUEST_COUNTS
    unreadable_rows = (
        "lines do not fit the webrequest_format, or are dated over a day ahead. Set the format, "
        "or keep this file out of webrequest_path."
    )

    def survey(self, counts: Counts) -> None:
        formats = self.reader.formats.union(self.ledger.content["formats"])
        self.ledger.update(formats=sorted(formats))
        self.may_have_twins = len(formats) > 1
        super().survey(counts)

    def leave_out_twin(self, twins: Counts) -> bool:
        """Of two logs of the same traffic, the one that is stored stays, or else the first."""
        if twin := checks.second_log(twins, self.read):
            source_id, other = int(twin["source_id"]), int(twin["other_id"])
            file = self.new[source_id]
            where = (
                "were loaded from another file" if other < 0 else f"are in {self.new[other].name}"
            )
            self.leave_out(
                file,
                f"{file.name}: {twin['twin_count']:,} of its pageviews {where}, in another format, "
                "and would count twice. Keep one log of each request in webrequest_path.",
                unfinished_since=None,
            )
            self.left_out.add(source_id)
        return bool(twin)

    def misread_files(self, found: Checks) -> Iterator[tuple[int, Counts]]:
        return found.mostly_unreadable_files(self.reader.grown)

    def stops(self, found: Checks) -> Iterator[str]:
        streaks = dict(self.ledger.content["streaks"])
        yield from found.client_problems(self.settings, streaks)
        self.ledger.update(streaks=streaks)

    def remarks(self, found: Checks) -> Iterator[str]:
        """So that `malformed` in the summary is no dead end."""
        for source_id, new in grouped(found.new, "source_id").items():
            if count := tally(new, "malformed")[0]:
                file = self.new[source_id]
                why = self.reader.first_misfit(file) or " The time or the client is unusable."
                yield f"{file.name} has {count:,} malformed line{'s' * (count > 1)}.{why}"


class VisitLoad(Load):
    reader_class = VisitReader
    unreadable_rows = (
        "rows lack an app_id or a readable visited_at, have the wrong number of fields or an open "
        "quote, or are not UTF-8. Write times as 2027-01-31T09:30:00Z or as Unix time, up to a "
        "day ahead."
    )
    if_few = "They are left out."

    def misread_files(self, found: Checks) -> Iterator[tuple[int, Counts]]:
        return found.mostly_unreadable_files()
