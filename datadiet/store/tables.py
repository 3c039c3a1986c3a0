"""A stored table is a folder of parts. A part holds rows of one period and never changes."""

import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.store import files

PART_NAME = re.compile(r"(\d{4}-\d\d-\d\d(?:T\d\d|-undated))_(\d+)(?:_(\w+))?")


@dataclass(frozen=True, order=True)
class Part:
    """`number` grows with each load. `stamp` names the settings behind a part that is redone."""

    period: str
    number: int
    stamp: str = ""

    def __str__(self) -> str:
        return f"{self.period}_{self.number:06}" + (f"_{self.stamp}" if self.stamp else "")


class Table:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.schema_file = folder / "empty.parquet"
        matches = map(PART_NAME.fullmatch, files.names(folder))
        self.parts = {Part(m[1], int(m[2]), m[3] or "") for m in matches if m}

    def path(self, part: Part) -> Path:
        return self.folder / str(part)

    def latest(self) -> dict[str, Part]:
        """The highest-numbered part of each period."""
        return {part.period: part for part in sorted(self.parts)}

    def declare(self, schema: pa.Schema) -> None:
        """Keep a file without rows, so that a table can be read before it has any."""
        if not self.schema_file.exists() or pq.read_schema(self.schema_file) != schema:
            empty = schema.empty_table()
            files.replace_file(self.schema_file, lambda draft: pq.write_table(empty, draft))

    def add(self, part: Part, staged: Path) -> None:
        """Move a part in. One without rows still records that its work is done."""
        if not files.parquet_files(staged):
            staged.mkdir(parents=True, exist_ok=True)
            (staged / "empty.parquet").write_bytes(self.schema_file.read_bytes())
        files.move_into_place(staged, self.path(part))
        self.parts.add(part)

    def drop(self, part: Part, trash: Path) -> None:
        """Take a part out in one step, then delete it."""
        trash.mkdir(parents=True, exist_ok=True)
        files.remove(self.path(part).rename(trash / f"dropped-{part}"))
        self.parts.discard(part)

    def drop_period(self, period: str, trash: Path) -> None:
        for part in [part for part in self.parts if part.period == period]:
            self.drop(part, trash)
