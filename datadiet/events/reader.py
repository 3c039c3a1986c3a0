"""Events: a folder for each table, of JSON lines or Parquet. Either becomes lines of JSON."""

import json
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.events import allowlist, payloads
from datadiet.events.retained import refuse_unlisted
from datadiet.events.rules import TIME_FIELDS, Key, table_name
from datadiet.inputs import lines
from datadiet.inputs.base import Reader
from datadiet.inputs.files import InputFile, as_list, expand
from datadiet.store.engine import Engine
from datadiet.store.home import Home
from python_udfs.errors import DietError
from python_udfs.functions.distinct import map_distinct

TEXTS = ("event_table", "payload", "shape", "time_text")
SCHEMA = pa.schema([*((name, pa.string()) for name in TEXTS), lines.SCHEMA.field("source_id")])
PARQUET_BATCH_ROWS = 16_384
BLOCKS_AHEAD = 4
PARSERS = ThreadPoolExecutor(min(pa.cpu_count(), BLOCKS_AHEAD))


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


def damaged(file: InputFile) -> DietError:
    return DietError(f"{file.path} is a damaged or unfinished Parquet file.")


def row_groups(file: InputFile, source_id: int) -> list[RowGroup] | None:
    """None for a file that is not Parquet."""
    with file.path.open("rb") as stream:
        if stream.read(4) != b"PAR1":
            return None
    try:
        count = pq.read_metadata(file.path).num_row_groups
    except pa.ArrowException, OSError:
        raise damaged(file) from None
    return [RowGroup(file, source_id, number) for number in range(count)]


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


def blocks(source: lines.Piece | RowGroup) -> Iterator[pa.Array]:
    """Lines of text, or rows of Parquet as structs."""
    if isinstance(source, lines.Piece):
        yield from (batch["line"] for batch in lines.read(source) if len(batch))
        return
    try:
        with pq.ParquetFile(source.file.path, coerce_int96_timestamp_unit="us") as file:
            for rows in file.iter_batches(PARQUET_BATCH_ROWS, [source.number]):
                yield rows.to_struct_array()
    except pa.ArrowException, OSError:
        raise damaged(source.file) from None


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
    """Parsing is most of a load, so a few blocks are parsed ahead of the engine."""
    ahead: deque[Future[pa.RecordBatch]] = deque()
    for block in blocks(piece.source):
        ahead.append(PARSERS.submit(to_events, piece, block))
        if len(ahead) > BLOCKS_AHEAD:
            yield ahead.popleft().result()
    yield from (parsing.result() for parsing in ahead)


class EventReader(Reader):
    def open(self, engine: Engine, files: Sequence[InputFile]) -> dict[str, str]:
        """A wrong allow-list stops the run here, while no file counts as read."""
        listed = allowlist.load(self.settings)
        refuse_unlisted(Home(), listed)
        tables, pieces = self.table_of_each_file(), []
        for source_id, file in enumerate(files):
            if file.path not in tables:
                raise DietError(
                    f"{file.path} is in no table's folder. events_path must hold a folder for "
                    "each event table."
                )
            table = tables[file.path]
            time = listed[table].time if table in listed else None
            groups = row_groups(file, source_id)
            sources = self.line_pieces(file, source_id, lines.is_json) if groups is None else groups
            pieces += [Piece(table, [time] if time else TIME_FIELDS, source) for source in sources]
        return {"event_lines": engine.read_batches(pieces, read, SCHEMA)}

    def table_of_each_file(self) -> dict[Path, str]:
        return {
            path: table_name(folder.name)
            for root in as_list(self.settings["events_path"])
            for folder in sorted(Path(root).expanduser().glob("[!._]*/"))
            for path in expand(str(folder), "events_path")
        }
