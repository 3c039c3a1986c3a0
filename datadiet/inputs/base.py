"""What all readers share: how much of a growing file to read, and how to leave a file out."""

import functools
import hashlib
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.inputs import lines
from datadiet.inputs.files import InputFile, Ledger, Unfinished, Unreadable
from datadiet.inputs.findings import Findings
from datadiet.store.engine import Engine
from python_udfs.errors import DietError

type Read[Piece] = Callable[[Piece], Iterator[pa.RecordBatch]]


class Reader(ABC):
    def __init__(self, settings: Mapping[str, Any], ledger: Ledger, now: datetime) -> None:
        self.settings, self.ledger, self.now = settings, ledger, now
        self.workspace = ledger.workspace / uuid.uuid4().hex
        self.findings = Findings(self.workspace / "findings")
        self.unfinished: set[InputFile] = set()
        # Files of which only the lines that they have gained are read.
        self.grown: set[InputFile] = set()
        self.formats: set[str] = set()  # Those in which one request would be different lines.
        self.only_period: str | None = None
        self.tails: list[dict[str, Any]] = []
        self.notes: list[str] = []

    @abstractmethod
    def open(self, engine: Engine, files: Sequence[InputFile]) -> dict[str, str]:
        """What stands after `from` for each of this input's tables in the source `inputs`.

        Each has a column `source_id`: the position of the row's file in `files`.
        """

    def pieces_of[Piece](
        self, files: Sequence[InputFile], plan: Callable[[InputFile, int], Iterable[Piece]]
    ) -> list[Piece]:
        """What `plan` gives for each file and its source id, unless it is `Unreadable`."""
        pieces: list[Piece] = []
        for source_id, file in enumerate(files):
            try:
                with file.naming_errors():
                    pieces += list(plan(file, source_id))
            except Unreadable as error:
                self.findings.unreadable(error)
        return pieces

    def stream[Piece](
        self, engine: Engine, pieces: Sequence[Piece], read: Read[Piece], schema: pa.Schema
    ) -> str:
        """Like `Engine.read_batches`, where `read` may find a piece's file `Unreadable`."""
        return engine.read_batches(pieces, functools.partial(guarded, self.findings, read), schema)

    def unreadable(self) -> dict[str, tuple[str, bool]]:
        """Once the rows are read, by name: why files are left out, and if they are `Unfinished`."""
        for reason in self.findings.read("stop").values():
            raise DietError(reason)
        return self.findings.read("unreadable")

    @functools.cached_property
    def misfits(self) -> dict[str, tuple[int, int, str]]:
        return self.findings.read("misfit")

    def first_misfit(self, file: InputFile) -> str:
        """Once the rows are read: a sentence on the first line that does not fit, if any."""
        with suppress(KeyError, Unreadable):  # The file may have been rotated since.
            start, number, why = self.misfits[file.name]
            return f" Line {lines.count_before(file, start) + number} {why}."
        return ""

    def line_pieces(
        self, file: InputFile, source_id: int, is_whole: Callable[[str], object]
    ) -> Iterator[lines.Piece]:
        """Cut a text file at line ends. A half-written last line is left for a later run.

        One that is read without its line end is remembered, and read alike when it has grown.
        """
        known_tails = self.ledger.content["tails"]
        if lines.is_compressed(file):
            yield lines.Piece(file, source_id, 0, None, known_tails)
            return
        stop, tail = file.size, b"" if file.is_object else lines.unterminated_tail(file)
        if text := tail.decode(errors="replace").strip(lines.PADDING):
            if not file.may_be_written(self.now) or is_whole(text):
                digest = hashlib.sha256(tail).hexdigest()
                place = {"offset": stop - len(tail), "length": len(tail)}
                self.tails.append({**place, "digest": digest, "day": f"{self.now:%Y-%m-%d}"})
            else:
                stop -= len(tail)
                self.unfinished.add(file)
        for start, end in lines.ranges(file.path, stop):
            yield lines.Piece(file, source_id, start, end, known_tails)


def guarded[Piece](findings: Findings, read: Read[Piece], piece: Piece) -> Iterator[pa.RecordBatch]:
    try:
        yield from read(piece)
    except Unreadable as error:
        findings.unreadable(error)


def parquet_columns(file: InputFile) -> list[str] | None:
    """None for a file that is not Parquet."""
    with file.path.open("rb") as stream:
        if stream.read(4) != b"PAR1":
            return None
    try:
        return list(pq.read_schema(file.path).names)
    except pa.ArrowException, OSError, UnicodeDecodeError:
        raise Unfinished(file, "is a damaged or unfinished Parquet file.") from None


def can_cast(found: pa.DataType, wanted: pa.DataType) -> bool:
    if pa.types.is_map(wanted):
        return pa.types.is_map(found) or pa.types.is_struct(found) or pa.types.is_null(found)
    return not pa.types.is_nested(found)


def check_types(file: InputFile, wanted: pa.Schema) -> None:
    """The engine reads all Parquet files in one query, which a single misfit would fail."""
    columns = [(field.name.lower(), field.type) for field in pq.read_schema(file.path)]
    for goal in wanted:
        found = [data_type for name, data_type in columns if name == goal.name]
        if len(found) > 1:
            raise Unreadable(file, f"has more than one column {goal.name}.")
        if found and not can_cast(found[0], goal.type):
            raise Unreadable(
                file, f"has the column {goal.name} as {found[0]}, and not as {goal.type}."
            )


def check_pages(file: InputFile, wanted: pa.Schema) -> None:
    """A sound footer does not show damage in the middle of a Parquet file. Reading it does."""
    try:
        with pq.ParquetFile(file.path, coerce_int96_timestamp_unit="us") as opened:
            names = [name for name in opened.schema_arrow.names if name.lower() in wanted.names]
            for _ in opened.iter_batches(columns=names):
                pass
    except pa.ArrowException, OSError:
        raise Unreadable(file, "is a damaged Parquet file.") from None


def parquet_rows(engine: Engine, paths: Mapping[int, Path], columns: pa.Schema) -> str:
    """The engine numbers these files among themselves, and `paths` among all that are read."""
    if not paths:
        return engine.no_rows(columns.append(lines.SCHEMA.field("source_id")))
    rows = engine.read_input_files(list(paths.values()), columns)
    shifts = {number - position: position for position, number in enumerate(paths)}
    cases = " ".join(f"when source_id <= {last} then {shift}" for shift, last in shifts.items())
    names = ", ".join(columns.names)
    return f"(select {names}, source_id + case {cases} end as source_id from {rows})"
