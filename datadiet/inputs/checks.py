"""Judge a load by its model's `meta.checks`. Each counts the rows `where` something looks wrong,
`among` all rows or some.

| `per` | Refuses where they are |
|---|---|
| `load` | most of what was read |
| `file`, `period` | most of the new rows of one: in a grown file, old rows would outvote a change |
| `first_load` | all of a table's first load, as the three above do too |
| `never` | (a file with no other rows is tried again in each run) |
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from datadiet.inputs.files import InputFile
from datadiet.store.models import Model

# Fewer unreadable rows than this are an accident of rotation, not the sign of a wrong format.
FEWEST_TO_REFUSE = 3
FEWEST_IN_A_SOUND_FILE = 20
# A row for each period and file, with `row_count` and two counts for each check.
type Counts = Sequence[Mapping[str, Any]]


def grouped(counts: Counts, key: str) -> dict[int, Counts]:
    groups = defaultdict(list)
    for row in counts:
        groups[int(row[key])].append(row)
    return dict(sorted(groups.items()))


def tally(counts: Counts, check: str) -> tuple[int, int]:
    return sum(int(row[check]) for row in counts), sum(int(row[f"{check}_of"]) for row in counts)


def is_most(counts: Counts, check: str, fewest: int = FEWEST_TO_REFUSE, share: float = 0.5) -> bool:
    wrong, rows = tally(counts, check)
    return wrong > share * rows and wrong >= fewest


class Checks:
    def __init__(
        self, model: Model, settings: Mapping[str, Any], files: Sequence[InputFile], read: Counts
    ) -> None:
        self.checks, self.settings = model.meta.get("checks", {}), settings
        self.files, self.read, self.by_file = files, read, grouped(read, "source_id")

    def doubts_a_file(self) -> bool:
        """Whether a file has more unreadable rows than chance brings."""
        names = [name for name, check in self.checks.items() if check["per"] == "file"]
        return any(is_most(some, n, share=0.01) for n in names for some in self.by_file.values())

    def refusals(self, new: Counts, is_first_load: bool) -> Iterator[str]:
        for name, check in self.checks.items():
            wrong, rows = tally(self.read, name)
            is_all = is_first_load and check["per"] != "never" and 0 < wrong == rows
            if is_all or (check["per"] == "load" and is_most(self.read, name)):
                yield self.problem(name, self.read)
            if check["per"] == "period":
                found = grouped(new, "period_key").values()
                yield from (self.problem(name, some) for some in found if is_most(some, name))
            if check["per"] == "file":
                yield from self.file_refusals(name, new)

    def file_refusals(self, check: str, new: Counts) -> Iterator[str]:
        for source_id, some in grouped(new, "source_id").items():
            is_sound = not is_most(self.by_file[source_id], check)
            if is_most(some, check, FEWEST_IN_A_SOUND_FILE if is_sound else FEWEST_TO_REFUSE):
                yield self.problem(check, some)

    def remarks(self, retry: set[InputFile]) -> Iterator[str]:
        """What to say of files that are not refused. Adds those to try again to `retry`."""
        for name, check in self.checks.items():
            for source_id, some in self.by_file.items():
                wrong, rows = tally(some, name)
                problem = self.problem(name, some)
                if check["per"] == "never" and wrong == rows:
                    retry.add(self.files[source_id])
                    problem += " Each run will try this file again."
                if wrong and "if_few" in check:
                    yield f"{problem} {check['if_few']}"

    def problem(self, check: str, counts: Counts) -> str:
        """It names the file with the most wrong rows among `counts`."""
        tallies = {n: tally(some, check) for n, some in grouped(counts, "source_id").items()}
        worst = max(tallies, key=tallies.__getitem__)
        figures = {**self.settings, "rows": "{:,} of {:,}".format(*tallies[worst])}
        return f"{self.files[worst].path}: {self.checks[check]['problem'].format_map(figures)}"
