"""An input's work in a run: read the files that are new or changed, and judge what they hold."""

from datadiet.inputs.base import Reader
from datadiet.inputs.checks import Checks
from datadiet.inputs.files import Ledger, list_files, patterns_of
from datadiet.inputs.visits import VisitReader
from datadiet.inputs.webrequests import WebrequestReader
from datadiet.store import periods
from datadiet.store.build import Layout
from datadiet.store.ingest import Counts, Ingest
from datadiet.store.jobs import Job
from datadiet.store.models import Model
from datadiet.store.run import Run
from python_udfs.errors import DietError


def open_ledger(run: Run) -> Ledger:
    """One for all of a run's inputs, which load side by side. Where rows have expired before they
    were counted, it forgets what was read, so that they are loaded again."""
    if "ledger" not in run.shared:
        ledger, uncounted = Ledger(run.home), {}
        for name, (counted_in, loaded) in ledger.content.get("uncounted", {}).items():
            waiting = set(loaded) - run.planner.table(counted_in).latest().keys()
            if lost := waiting - run.planner.table(name).latest().keys():
                ledger.update(files={})
            uncounted[name] = [counted_in, sorted(waiting - lost)]
        ledger.update(uncounted=uncounted)
        run.shared["ledger"] = ledger = Ledger(run.home)
        run.at_close.append(lambda: ledger.settle(run.models.keys() - run.finished))
    return run.shared["ledger"]


class Load(Ingest):
    reader_class: type[Reader]

    def __init__(self, run: Run, model: Model, job: Job) -> None:
        super().__init__(run, model, job)
        settings, self.ledger = self.planner.settings, open_ledger(run)
        setting = model.meta["input"]
        self.listed = list_files(setting, settings[setting])
        self.new = [file for file in self.listed if not self.ledger.has_read(file)]
        self.reader = self.reader_class(settings, self.ledger, self.planner.now)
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

    def survey(self, counts: Counts) -> None:
        self.checks = Checks(self.model, self.planner.settings, self.new, counts)
        # Lines that do not fit today's format may have been stored under an earlier one.
        self.may_be_reformatted = bool(self.table.parts) and self.checks.doubts_a_file()
        super().survey(counts)

    def judge(self, unseen: Counts) -> bool:
        """Refuse input that looks wrong."""
        new = [row for row in self.checks.read if self.period(row) not in self.rewritten]
        for problem in self.checks.refusals([*new, *unseen], is_first_load=not self.table.parts):
            self.discard()
            raise DietError(problem)
        self.run.notes += self.checks.remarks(retry=self.reader.unfinished)
        return super().judge(unseen)

    def commit(self) -> None:
        """A crash here is harmless: the files are read again, and stored rows known as copies."""
        super().commit()
        waiting = sorted(filter(periods.is_dated, self.table.latest().keys() - self.counted))
        mine = {self.model.name: [self.counted_in.name, waiting]}
        self.ledger.update(uncounted=self.ledger.content["uncounted"] | mine)
        self.ledger.need(self.new, self.counted_in.name)
        self.record()

    def record(self) -> None:
        read = [file for file in self.listed if file not in self.reader.unfinished]
        self.ledger.record(read, patterns_of(self.planner.settings), self.reader.tails)


class RequestLoad(Load):
    reader_class = WebrequestReader


class VisitLoad(Load):
    reader_class = VisitReader
