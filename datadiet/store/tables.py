"""A stored table: a folder of Parquet files, and the list of the parts that each one holds."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datadiet.store import files, periods
from python_udfs.errors import DietError

SCHEMA_FILE, PARTS_FILE = "empty.parquet", "_parts.json"


class Part(NamedTuple):
    """The rows that one commit gave to one period. `number` is that of the last load behind
    them, and `version` tells apart the makings of a part that is redone."""

    period: str
    number: int
    version: str = ""

    def __str__(self) -> str:
        return f"{self.period}_{self.number:06}" + (f"_{self.version}" if self.version else "")

    @classmethod
    def named(cls, name: str) -> Part:
        period, number, *version = name.split("_", 2)
        return cls(period, int(number), *version)


class File(NamedTuple):
    """`runs` has each part with its number of rows. In a lasting file the parts follow each
    other in that order. In a private one they are mixed, and told apart by `period_start`."""

    path: Path
    runs: list[tuple[Part, int]]

    @property
    def parts(self) -> set[Part]:
        return {part for part, _ in self.runs}

    @classmethod
    def of_one(cls, path: Path, part: Part) -> File:
        return cls(path, [(part, pq.read_metadata(path).num_rows)])

    @classmethod
    def staged(cls, path: Path, parts: Collection[Part], model: str) -> File:
        """Find out which of `parts`, at most one for each period, a new file holds."""
        by_period = {p.period if periods.is_dated(p.period) else None: p for p in parts}
        counts = count_periods(path)
        if strays := counts.keys() - by_period.keys():
            raise DietError(
                f"{model} has rows whose period_start is not one of the periods being built "
                f"({min(map(str, strays))}). Select a parent's period_start as it is, or set "
                "meta.period to day or month and cut it down to that."
            )
        return cls(path, [(by_period[period], count) for period, count in counts.items()])


def count_periods(path: Path) -> Counter[str | None]:
    """Rows by period, in the order in which the periods first come."""
    counts: Counter[str | None] = Counter()
    with pq.ParquetFile(path) as file:
        column = [c.path for c in file.schema].index("period_start")
        for number in range(file.num_row_groups):
            group = file.metadata.row_group(number)
            seen = group.column(column).statistics
            if seen and seen.has_min_max and seen.min == seen.max and not seen.null_count:
                counts[periods.name(seen.min)] += group.num_rows
                continue
            starts = file.read_row_group(number, ["period_start"])[0]
            for row in pc.value_counts(starts).to_pylist():
                counts[row["values"] and periods.name(row["values"])] += row["counts"]
    return counts


class Table:
    """A part without rows shows when someone came whose views were withheld. So a public table
    lists those elsewhere, in its `empty_parts_file`."""

    def __init__(
        self, folder: Path, is_private: bool, empty_parts_file: Path | None = None
    ) -> None:
        self.folder, self.is_private = folder, is_private
        self.schema_file, self.parts_file = folder / SCHEMA_FILE, folder / PARTS_FILE
        self.empty_parts_file = empty_parts_file
        way_back = "Delete private/." if is_private else "Restore the home from a backup."
        listed = files.read_json(self.parts_file, way_back)
        listed |= files.read_json(empty_parts_file, way_back) if empty_parts_file else {}
        # Expiry deletes private files, and their parts go with them.
        there = set(files.names(folder)) if is_private else listed.get("files", {})
        self.hold(
            [
                File(folder / name, [(Part.named(part), count) for part, count in runs])
                for name, runs in listed.get("files", {}).items()
                if name in there
            ],
            map(Part.named, listed.get("empty", [])),
        )

    def hold(self, held: list[File], parts: Iterable[Part]) -> None:
        """A part without rows has no file, and still records that its work is done."""
        self.files, filled = held, {part for file in held for part, _ in file.runs}
        self.parts = filled.union(parts)
        self.empty = self.parts - filled

    @property
    def schema(self) -> pa.Schema:
        return pq.read_schema(self.schema_file)

    def latest(self) -> dict[str, Part]:
        """The highest-numbered part of each period."""
        return {part.period: part for part in sorted(self.parts)}

    def row_counts(self) -> Counter[Part]:
        counts: Counter[Part] = Counter()
        for part, count in (run for file in self.files for run in file.runs):
            counts[part] += count
        return counts

    def files_of(self, parts: Collection[Part]) -> list[File]:
        return [file for file in self.files if any(part in parts for part, _ in file.runs)]

    def rows(self, file: File, parts: Collection[Part]) -> Iterator[pa.Table]:
        """The rows of some of a file's parts."""
        with pq.ParquetFile(file.path) as opened:
            if all(part in parts for part, _ in file.runs):
                yield from map(opened.read_row_group, range(opened.num_row_groups))
                return
            rows = opened.read()
        if self.is_private:
            starts = [periods.start(part.period) for part in file.parts.intersection(parts)]
            yield rows.filter(pc.is_in(rows["period_start"], pa.array(starts, pa.timestamp("us"))))
        else:
            for part, count in file.runs:
                if part in parts:
                    yield rows[:count]
                rows = rows[count:]

    def declare(self, schema: pa.Schema) -> None:
        """Keep a file without rows, so that a table can be read before it has any."""
        files.replace_file(self.schema_file, partial(pq.write_table, schema.empty_table()))
