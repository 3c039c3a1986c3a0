"""Change any number of tables, and the state, all at once or not at all.

New files are made ready first. Then a journal of the renames is written, which is the commit point:
whoever opens the home next finishes the renames that a crash left undone.
"""

import itertools
import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.store import periods
from datadiet.store.home import Home
from datadiet.store.tables import File, Part, Table

# A month's last file takes in new rows while it stays under this size.
SMALL_BYTES = 4 << 20


def is_small(some: Iterable[File]) -> bool:
    return sum(file.path.stat().st_size for file in some) < SMALL_BYTES


def span(table: Table, file: File) -> str:
    """What a file's name starts with: its month or, for expiry to go by, its first and last day."""
    first, last = min(file.parts).period, max(file.parts).period
    if not table.is_private:
        return first[:7]
    return f"{first[:10]}--{last[:10]}" if periods.is_dated(first) else first


class Commit:
    def __init__(self, home: Home) -> None:
        home.finish_commit()
        self.home, self.numbers = home, itertools.count()
        self.added: dict[Table, list[File]] = defaultdict(list)
        self.new_parts: dict[Table, set[Part]] = defaultdict(set)
        self.dropped: dict[Table, set[Part]] = defaultdict(set)
        self.replaced: dict[Table, list[File]] = defaultdict(list)
        self.moves: list[tuple[Path, Path]] = []
        self.removals: list[Path] = []
        self.state: dict[str, Any] = {}  # The entries of the home's state that change.

    def add(self, table: Table, parts: Collection[Part], staged: Iterable[File]) -> None:
        self.new_parts[table].update(parts)
        self.added[table] += [file for file in staged if any(count for _, count in file.runs)]

    def drop(self, table: Table, parts: Iterable[Part]) -> None:
        self.dropped[table].update(parts)

    def replace(self, table: Table, old: File, draft: Path, runs: list[tuple[Part, int]]) -> None:
        """Give a file other rows for the same parts."""
        self.moves.append((draft, old.path))
        self.replaced[table].append(File(old.path, runs))

    def draft(self, table: Table | None = None) -> Path:
        """A lasting table's drafts lie outside `private/`, which a restore does not bring back."""
        folder = self.home.stage / "_commit" if table and table.is_private else self.home.drafts
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{next(self.numbers)}.draft"

    def put(self, content: dict[str, Any], target: Path, table: Table | None = None) -> None:
        (draft := self.draft(table)).write_text(json.dumps(content))
        self.moves.append((draft, target))

    def apply(self) -> None:
        changed = {*self.new_parts, *self.dropped, *self.replaced}
        held = {table: self.lay_out(table) for table in changed}
        if self.state:
            self.put(self.home.state | self.state, self.home.state_file)
        self.home.begin_commit(self.moves, self.removals)
        self.home.state |= self.state
        for table, (its_files, parts) in held.items():
            table.hold(its_files, parts)
        self.home.finish_commit()

    def lay_out(self, table: Table) -> tuple[list[File], set[Part]]:
        """The table's files and parts as they are to be."""
        held = {file.path.name: file for file in table.files + self.replaced[table]}
        taken = set(held)
        for sources in self.merges(table):
            old = [file.path for file in sources if file.path.parent == table.folder]
            fresh = (f"{span(table, sources[0])}_{n:04}.parquet" for n in itertools.count())
            name = old[0].name if old else next(name for name in fresh if name not in taken)
            taken.add(name)
            for path in old:
                del held[path.name]
            if runs := self.join(table, sources, table.folder / name):
                held[name] = File(table.folder / name, runs)
            self.removals += [path for path in old if path.name not in held]
        parts = (table.parts - self.dropped[table]) | self.new_parts[table]
        listed = {
            "files": {n: [(str(p), count) for p, count in held[n].runs] for n in sorted(held)},
            "empty": sorted(map(str, parts.difference(*(file.parts for file in held.values())))),
        }
        if table.empty_parts_file:
            self.put({"empty": listed.pop("empty")}, table.empty_parts_file)
        self.put(listed, table.parts_file, table)
        return [held[name] for name in sorted(held)], parts

    def merges(self, table: Table) -> Iterator[list[File]]:
        """The old and new files that become one. A reader then sees the change by one rename."""
        cut, new = defaultdict(list), defaultdict(list)
        for file in table.files_of(self.dropped[table]):
            cut[span(table, file)].append(file)
        for file in self.added[table]:
            new[span(table, file)].append(file)
        if table.is_private:  # Each load keeps its own files, in which a period is one part.
            yield from ([file] for some in cut.values() for file in some)
            groups = [
                list(alike)
                for some in new.values()
                for _, alike in itertools.groupby(some, lambda file: min(file.parts))
            ]
        else:
            last = {span(table, file): [file] for file in table.files}
            groups = []
            for month in sorted(cut.keys() | new.keys()):
                grown = last.get(month, []) + new[month]
                groups.append(
                    grown if not cut[month] and is_small(grown) else cut[month] + new[month]
                )
        for group in groups:
            yield from [group] if is_small(group) else ([file] for file in group)

    def join(self, table: Table, sources: list[File], target: Path) -> list[tuple[Part, int]]:
        """Make one file ready from what stays of `sources`, and return its runs."""
        kept = [
            (
                file,
                file.parts - self.dropped[table]
                if file.path.parent == table.folder
                else file.parts,
            )
            for file in sources
        ]
        runs = [run for file, parts in kept for run in file.runs if run[0] in parts]
        if not runs:
            return []
        [first, *others], schema = sources, table.schema.remove_metadata()
        if not others and runs == first.runs and pq.read_schema(first.path).names == schema.names:
            leaves_private = first.path.is_relative_to(self.home.private) and not table.is_private
            ready = first.path.rename(self.draft(table)) if leaves_private else first.path
        else:
            rows = (some for file, parts in kept for some in table.rows(file, parts))
            pieces = (some.select(schema.names).cast(schema) for some in rows)
            ready = self.draft(table)
            with pq.ParquetWriter(ready, schema, compression="zstd") as writer:
                for piece in [pa.concat_tables(pieces)] if is_small(sources) else pieces:
                    writer.write_table(piece)
            # Old rows expire by the time at which they were last written.
            written = max(file.path.stat().st_mtime for file in sources)
            if table.is_private:
                os.utime(ready, (written, written))
        self.moves.append((ready, target))
        return runs
