"""Visits of devices to apps, as CSV, JSON lines or Parquet. A file's content says which."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from datadiet.inputs import lines
from datadiet.inputs.base import Reader, check_pages, check_types, parquet_columns, parquet_rows
from datadiet.inputs.files import InputFile, Unreadable
from datadiet.store.engine import Engine

COLUMNS = ("device_id", "app_id", "visited_at")
FIELDS = pa.schema(dict.fromkeys(COLUMNS, pa.string()))
SCHEMA = FIELDS.append(lines.SCHEMA.field("source_id"))
SEPARATORS = ",;\t|"
# A quoted value that is not closed within this many bytes never is.
LONGEST_ROW = 1 << 16
FEWEST_WITHOUT_ID = 20
# Stands in the place of each value of a row that cannot be read.
NO_TIME = "?"


@dataclass(frozen=True)
class Header:
    """`end` is the offset after it, and `positions` says where each of `COLUMNS` is."""

    end: int
    separator: str
    width: int
    positions: list[int]


def find_header(file: InputFile, head: bytes) -> Header:
    """The first line that names the three columns, in any order, case and spacing."""
    wanted, end = [name.replace("_", "") for name in COLUMNS], 0
    for line in head.splitlines(keepends=True):
        end += len(line)
        for separator in SEPARATORS:
            cells = next(csv.reader([line.decode(errors="replace")], delimiter=separator))
            names = [re.sub(r"[^a-z0-9\0]", "", cell.lower()) for cell in cells]
            if all(names.count(name) == 1 for name in wanted):
                return Header(end, separator, len(names), [names.index(name) for name in wanted])
    raise Unreadable(
        file,
        f"has no header that names {', '.join(COLUMNS)}, once each. "
        "Visits must be CSV or JSON lines in UTF-8, or Parquet.",
    )


def check_json(pieces: Sequence[lines.Piece]) -> None:
    """A row without `device_id` is an opt-out, but a file of them calls the id something else."""
    row_count = 0
    for piece in pieces:
        for _, block in lines.blocks(piece):
            if b'"device_id"' in block:
                return
            row_count += block.count(b"\n")
    if row_count >= FEWEST_WITHOUT_ID:
        raise Unreadable(
            pieces[0].file,
            "has no line with the key device_id. Visits in JSON have the "
            f"keys {', '.join(COLUMNS)}, in lower case.",
        )


def close_quotes(block: bytes, header: Header, is_last: bool) -> tuple[bytes, bytes]:
    """The whole rows of a block, and its rest, which may end inside quotes.

    A quoted value may span lines if that makes a sound row. Any other line that opens a quote
    would swallow the rows after it, so an unreadable row takes its place.
    """
    if b'"' not in block:
        return block, b""
    separator = re.escape(header.separator)
    quoted, bare = '"(?:[^"]|"")*"', f'(?:[^"{separator}\r\n][^{separator}\r\n]*)?'
    value = f"(?:{quoted})?{bare}"
    texts = block.splitlines(keepends=True)
    one_line = f"^{value}(?:{separator}{value})*[\r\n]*$"
    is_closed = pc.match_substring_regex(pa.array(texts, pa.binary()), one_line)
    value = f"(?:{quoted}|{bare})"
    row = re.compile(f"{value}(?:{separator}{value}){{{header.width - 1}}}(?=[\r\n]|$)".encode())
    starts, done = np.cumsum([0, *map(len, texts)]).tolist(), 0
    for number in pc.indices_nonzero(pc.invert(is_closed)).to_pylist():
        start = starts[number]
        if start < done:
            continue
        if not is_last and len(block) - start < LONGEST_ROW:
            return b"".join(texts[:number]), block[start:]
        if found := row.match(block, start, start + LONGEST_ROW):
            done = found.end()
        else:
            texts[number] = header.separator.join([NO_TIME] * header.width).encode() + b"\n"
    return b"".join(texts), b""


def parse(text: bytes, header: Header) -> pa.Table:
    misshapen = []

    def skip(row: arrow_csv.InvalidRow) -> str:
        if row.text.strip(lines.PADDING + SEPARATORS):
            misshapen.append(NO_TIME)
        return "skip"

    names = [str(position) for position in range(header.width)]
    wanted = [names[position] for position in header.positions]
    rows = arrow_csv.read_csv(
        pa.py_buffer(text + b"\n"),
        arrow_csv.ReadOptions(column_names=names, block_size=len(text) + 2, use_threads=False),
        arrow_csv.ParseOptions(
            delimiter=header.separator, newlines_in_values=True, invalid_row_handler=skip
        ),
        arrow_csv.ConvertOptions(
            include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())
        ),
    ).rename_columns(COLUMNS)
    return pa.concat_tables([rows, pa.table(dict.fromkeys(COLUMNS, misshapen), FIELDS)])


def whole_rows(piece: lines.Piece, header: Header) -> Iterator[bytes]:
    held = b""
    for offset, block in lines.blocks(piece):
        block = lines.as_first_read(block, offset, piece.known_tails)
        text, held = close_quotes(held + block[max(0, header.end - offset) :], header, False)
        yield text
    yield close_quotes(held, header, True)[0]


def read_csv(work: tuple[lines.Piece, Header]) -> Iterator[pa.RecordBatch]:
    piece, header = work
    for text in filter(bytes.strip, whole_rows(piece, header)):
        rows = parse(text.decode(errors="replace").encode(), header)
        if not text.isascii():
            # Two ids that differ in a byte which is not UTF-8 must not become one.
            is_garbled = pc.match_substring(
                pc.binary_join_element_wise(*rows.columns, ""), "\ufffd"
            )
            rows = rows.set_column(2, COLUMNS[2], pc.if_else(is_garbled, NO_TIME, rows[2]))
        source_id = pa.array(np.full(len(rows), piece.source_id, np.int32))
        yield from rows.append_column("source_id", source_id).to_batches()


class VisitReader(Reader):
    def open(self, engine: Engine, files: Sequence[InputFile]) -> dict[str, str]:
        self.parquet: dict[int, Path] = {}
        self.json_lines: list[lines.Piece] = []
        tables = self.pieces_of(files, self.plan)
        return {
            "visit_csv_rows": self.stream(engine, tables, read_csv, SCHEMA),
            "visit_json_lines": self.stream(engine, self.json_lines, lines.read, lines.SCHEMA),
            "visit_parquet_rows": parquet_rows(engine, self.parquet, FIELDS),
        }

    def plan(self, file: InputFile, source_id: int) -> list[tuple[lines.Piece, Header]]:
        """A CSV file's piece. Files of the other two kinds are set aside."""
        if (columns := parquet_columns(file)) is not None:
            if missing := [name for name in COLUMNS if name not in map(str.lower, columns)]:
                raise Unreadable(file, f"lacks the columns {', '.join(missing)}.")
            check_types(file, FIELDS)
            check_pages(file, FIELDS)
            self.parquet[source_id] = file.path
            return []
        head = lines.head(file)
        text = head.decode(errors="replace").lstrip(lines.PADDING)
        if text.startswith("{"):
            pieces = list(self.line_pieces(file, source_id, lines.is_json))
            check_json(pieces)
            self.json_lines += pieces
        elif text:
            return self.csv_piece(file, source_id, find_header(file, head))
        return []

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
