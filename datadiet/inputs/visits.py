"""Visits of devices to apps, as CSV, JSON lines or Parquet. A file's content says which."""

import csv
import gzip
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

from datadiet.inputs import lines
from datadiet.inputs.base import Reader
from datadiet.inputs.files import InputFile
from datadiet.store.engine import Engine
from python_udfs.errors import DietError

COLUMNS = ("device_id", "app_id", "visited_at")
FIELDS = pa.schema(dict.fromkeys(COLUMNS, pa.string()))
SCHEMA = FIELDS.append(lines.SCHEMA.field("source_id"))
SEPARATORS = ",;\t|"
HEAD_BYTES = 1 << 16
FEWEST_WITHOUT_ID = 20
# Stands in the place of a row with too many or too few fields, and marks the end of a block.
NO_TIME = "?"


@dataclass(frozen=True)
class Header:
    """`end` is the offset after it, and `positions` says where each of `COLUMNS` is."""

    end: int
    separator: str
    width: int
    positions: list[int]


def read_head(path: Path) -> bytes:
    with lines.gzip_errors(path), (gzip.open if lines.is_gzip(path) else open)(path, "rb") as file:
        return file.read(HEAD_BYTES)


def find_header(path: Path, head: bytes) -> Header:
    """The first line that names the three columns, in any order, case and spacing."""
    wanted, end = [name.replace("_", "") for name in COLUMNS], 0
    for line in head.splitlines(keepends=True):
        end += len(line)
        for separator in SEPARATORS:
            cells = next(csv.reader([line.decode(errors="replace")], delimiter=separator))
            names = [re.sub(r"[^a-z0-9\0]", "", cell.lower()) for cell in cells]
            if all(names.count(name) == 1 for name in wanted):
                return Header(end, separator, len(names), [names.index(name) for name in wanted])
    raise DietError(
        f"{path} has no header that names {', '.join(COLUMNS)}, once each. "
        "Visits must be CSV or JSON lines in UTF-8, or Parquet."
    )


def check_parquet(path: Path) -> None:
    try:
        names = {name.lower() for name in pq.read_schema(path).names}
    except pa.ArrowInvalid:
        raise DietError(f"{path} is a damaged or unfinished Parquet file.") from None
    if missing := [name for name in COLUMNS if name not in names]:
        raise DietError(f"{path} lacks the columns {', '.join(missing)}.")


def check_json(pieces: Sequence[lines.Piece]) -> None:
    """A row without `device_id` is an opt-out, but a file of them calls the id something else."""
    row_count = 0
    for piece in pieces:
        with lines.gzip_errors(piece.file.path):
            for _, block in lines.blocks(piece):
                if b'"device_id"' in block:
                    return
                row_count += block.count(b"\n")
    if row_count >= FEWEST_WITHOUT_ID:
        raise DietError(
            f"{pieces[0].file.path} has no line with the key device_id. Visits in JSON have the "
            f"keys {', '.join(COLUMNS)}, in lower case."
        )


def parse(block: bytes, header: Header) -> pa.Table | None:
    """The rows of a block, or None where it ends inside quotes."""
    misshapen = []

    def skip(row: arrow_csv.InvalidRow) -> str:
        if row.text.strip(lines.PADDING + SEPARATORS):
            misshapen.append(row.text.endswith(last_row))
        return "skip"

    names = [str(position) for position in range(header.width)]
    wanted = [names[position] for position in header.positions]
    last_row = header.separator.join([NO_TIME] * header.width)
    text = b"%b\n%b" % (block, last_row.encode())
    rows = arrow_csv.read_csv(
        pa.py_buffer(text),
        arrow_csv.ReadOptions(column_names=names, block_size=len(text) + 1, use_threads=False),
        arrow_csv.ParseOptions(
            delimiter=header.separator, newlines_in_values=True, invalid_row_handler=skip
        ),
        arrow_csv.ConvertOptions(
            include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())
        ),
    ).rename_columns(COLUMNS)
    marker = rows[-1:] if len(rows) else rows
    if any(misshapen) or marker.to_pylist() != [dict.fromkeys(COLUMNS, NO_TIME)]:
        return None
    return pa.concat_tables([rows[:-1], marker.take(np.zeros(len(misshapen), np.int32))])


def read_csv(work: tuple[lines.Piece, Header]) -> Iterator[pa.RecordBatch]:
    (piece, header), held = work, b""
    path = piece.file.path
    with lines.gzip_errors(path):
        for offset, block in lines.blocks(piece):
            block = lines.as_first_read(block, offset, piece.known_tails)
            held += block[max(0, header.end - offset) :]
            try:
                rows = parse(held, header)
            except pa.ArrowInvalid, UnicodeDecodeError:
                raise DietError(f"{path} is not CSV in UTF-8. Save it as that.") from None
            if rows is not None:
                source_id = pa.array(np.full(len(rows), piece.source_id, np.int32))
                yield from rows.append_column("source_id", source_id).to_batches()
                held = b""
            elif len(held) > lines.LONGEST_LINE:
                break
    if held:
        raise DietError(f"{path} has a quotation mark that is never closed.")


class VisitReader(Reader):
    def open(self, engine: Engine, files: Sequence[InputFile]) -> dict[str, str]:
        parquet: dict[int, Path] = {}
        json_lines: list[lines.Piece] = []
        tables: list[tuple[lines.Piece, Header]] = []
        for source_id, file in enumerate(files):
            head = read_head(file.path)
            text = head.decode(errors="replace").lstrip(lines.PADDING)
            if head.startswith(b"PAR1"):
                check_parquet(file.path)
                parquet[source_id] = file.path
            elif text.startswith("{"):
                pieces = list(self.line_pieces(file, source_id, lines.is_json))
                check_json(pieces)
                json_lines += pieces
            elif text:
                tables += self.csv_piece(file, source_id, find_header(file.path, head))
        return {
            "visit_csv_rows": engine.read_batches(tables, read_csv, SCHEMA),
            "visit_json_lines": engine.read_batches(json_lines, lines.read, lines.SCHEMA),
            "visit_parquet_rows": read_parquet(engine, parquet),
        }

    def csv_piece(
        self, file: InputFile, source_id: int, header: Header
    ) -> list[tuple[lines.Piece, Header]]:
        """The file is not cut up, as a line end may be inside quotes."""
        pieces = list(
            self.line_pieces(
                file, source_id, lambda tail: tail.count(header.separator) >= header.width - 1
            )
        )
        return [(replace(pieces[0], stop=pieces[-1].stop), header)] if pieces else []


def read_parquet(engine: Engine, paths: dict[int, Path]) -> str:
    """The engine numbers these files among themselves, and `paths` among all that are read."""
    if not paths:
        return engine.no_rows(SCHEMA)
    rows = engine.read_input_files(list(paths.values()), FIELDS)
    shifts = {number - position: position for position, number in enumerate(paths)}
    cases = " ".join(f"when source_id <= {last} then {shift}" for shift, last in shifts.items())
    return f"(select {', '.join(COLUMNS)}, source_id + case {cases} end as source_id from {rows})"
