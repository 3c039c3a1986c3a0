"""Events: a folder for each table, of JSON lines or Parquet. Either becomes lines of JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.events import payloads
from datadiet.events.retained import list_for_a_run
from datadiet.events.rules import TIME_FIELDS, AllowList, Key, table_name
from datadiet.inputs import lines
from datadiet.inputs.base import Reader, parquet_columns
from datadiet.inputs.batch_sql import ahead
from datadiet.inputs.files import InputFile, Unreadable
from datadiet.store.engine import Engine
from datadiet.store.home import Home
from python_udfs.functions.distinct import map_distinct

TEXTS = ("event_table", "payload", "shape", "time_text")
SCHEMA = pa.schema([*((name, pa.string()) for name in TEXTS), lines.SCHEMA.field("source_id")])
PARQUET_BATCH_ROWS = 16_384


@dataclass(frozen=True)
class RowGroup:
    file: InputFile
    source_id: int
    number: int


@dataclass(frozen=True)
class Piece:
    table: str
    time_fields: list[Key]
    source: lines.Piece | RowGroup


def with_times(shape: Any, data_type: pa.DataType) -> Any:
    """Put back the two types of Parquet that JSON spells as text."""
    if isinstance(shape, dict) and pa.types.is_struct(data_type):
        types = {field.name: field.type for field in data_type}
        return {
            name: with_times(inner, types.get(name, pa.null())) for name, inner in shape.items()
        }
    if isinstance(shape, list) and hasattr(data_type, "value_type"):
        return [with_times(shape[0], data_type.value_type)]
    if shape == "VARCHAR" and pa.types.is_timestamp(data_type):
        return "TIMESTAMP"
    return "DATE" if shape == "VARCHAR" and pa.types.is_date(data_type) else shape


def parquet_rows(source: RowGroup) -> Iterator[pa.Array]:
    with pq.ParquetFile(source.file.path, coerce_int96_timestamp_unit="us") as file:
        for rows in file.iter_batches(PARQUET_BATCH_ROWS, [source.number]):
            yield rows.to_struct_array()


def to_events(piece: Piece, block: pa.Array) -> pa.RecordBatch:
    def retype(shape: str) -> str:
        return json.dumps(with_times(json.loads(shape), block.type))

    if isinstance(piece.source, RowGroup):
        texts, shapes = payloads.parse(payloads.to_json(block))
        shapes = map_distinct(shapes, retype, pa.string())
    else:
        texts, shapes = payloads.parse(block)
    events = pa.record_batch({"payload": texts, "shape": shapes})
    [times] = payloads.first_of(events, piece.time_fields)
    source_id = pa.repeat(pa.scalar(piece.source.source_id, pa.int32()), len(texts))
    table = pa.repeat(piece.table, len(texts))
    return pa.record_batch([table, texts, shapes, times, source_id], SCHEMA)


def read(piece: Piece) -> Iterator[pa.RecordBatch]:
    source, parse = piece.source, partial(to_events, piece)
    if isinstance(source, lines.Piece):
        yield from ahead(parse, (batch["line"] for batch in lines.read(source) if len(batch)))
        return
    try:
        yield from ahead(parse, parquet_rows(source))
    except pa.ArrowException, OSError, UnicodeError, duckdb.Error:
        problem = "is a damaged Parquet file, or has a column that cannot be read."
        raise Unreadable(source.file, problem) from None


class EventReader(Reader):
    def open(self, engine: Engine, files: Sequence[InputFile]) -> dict[str, str]:
        """A wrong allow-list stops the run here, while no file counts as read."""
        pieces = self.pieces_of(files, partial(self.plan, list_for_a_run(Home(), self.settings)))
        return {"event_lines": self.stream(engine, pieces, read, SCHEMA)}

    def plan(self, listed: AllowList, file: InputFile, source_id: int) -> Iterator[Piece]:
        if len(file.below) < 2:
            problem = "is in no table's folder. events_path must hold one for each event table."
            raise Unreadable(file, problem)
        table = table_name(file.below[0])
        time = listed[table].time if table in listed else None
        piece = partial(Piece, table, [time] if time else TIME_FIELDS)
        if parquet_columns(file) is None:
            return map(piece, self.line_pieces(file, source_id, lines.is_json))
        groups = range(pq.read_metadata(file.path).num_row_groups)
        return (piece(RowGroup(file, source_id, number)) for number in groups)
