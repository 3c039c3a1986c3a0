"""Judge a load by its model's `meta.checks`, each of which counts the rows that look wrong.

| `per` | Refuses where such rows are |
|---|---|
| `file` | most of a file |
| `period` | most of the load, or of one period in it |
| `first_load` | all of a table's first load, as `file` and `period` do too |
| `never` | (a file with no other rows is tried again in each run) |
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from python_udfs.storage.build import PARTITION
from python_udfs.storage.inputs import InputFile
from python_udfs.storage.models import Model

# Fewer unreadable rows than this are an accident of rotation, not the sign of a wrong format.
FEWEST_TO_REFUSE = 3
# A row for each period and file, with `row_count` and a count for each check.
Counts = Sequence[Mapping[str, Any]]


def grouped(counts: Counts, key: str) -> list[Counts]:
    groups = defaultdict(list)
    for row in counts:
        groups[int(row[key])].append(row)
    return [groups[value] for value in sorted(groups)]


def tally(counts: Counts, check: str) -> tuple[int, int]:
    return sum(int(row[check]) for row in counts), sum(int(row["row_count"]) for row in counts)


@dataclass
class Checks:
    model: Model
    settings: Mapping[str, Any]
    files: Sequence[InputFile]

    def refusals(
        self,
        counts: Counts,
        is_first_load: bool,
        kinds: Collection[str] = ("file", "period", "first_load"),
    ) -> Iterator[str]:
        scopes = {
            "file": grouped(counts, "source_id"),
            "period": [counts, *grouped(counts, PARTITION)],
        }
        for name, check in self.model.meta.get("checks", {}).items():
            if check["per"] not in kinds:
                continue
            for some in scopes.get(check["per"], []):
                wrong, rows = tally(some, name)
                if 2 * wrong > rows and wrong >= FEWEST_TO_REFUSE:
                    yield self.problem(name, some)
            wrong, rows = tally(counts, name)
            if is_first_load and 0 < wrong == rows:
                yield self.problem(name, counts)

    def remarks(self, counts: Counts, retry: set[InputFile]) -> Iterator[str]:
        """What to say of files that are not refused. Adds those to try again to `retry`."""
        for name, check in self.model.meta.get("checks", {}).items():
            for some in grouped(counts, "source_id"):
                wrong, rows = tally(some, name)
                problem = self.problem(name, some)
                if check["per"] == "never" and wrong == rows:
                    retry.add(self.files[int(some[0]["source_id"])])
                    problem += " Each run will try this file again."
                if wrong and "if_few" in check:
                    yield f"{problem} {check['if_few']}"

    def problem(self, check: str, counts: Counts) -> str:
        """It names the file with the most wrong rows among `counts`."""
        worst = max(grouped(counts, "source_id"), key=lambda some: tally(some, check))
        figures = {**self.settings, "rows": "{:,} of {:,}".format(*tally(worst, check))}
        text = self.model.meta["checks"][check]["problem"].format_map(figures)
        return f"{self.files[int(worst[0]['source_id'])].path}: {text}"
