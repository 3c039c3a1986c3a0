"""Read the pieces of logs, each by its own layout, into batches of the source `log_lines`."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datadiet.inputs import lines, log_formats
from datadiet.inputs.batch_sql import ahead, compute
from datadiet.inputs.files import InputFile, Unreadable
from datadiet.inputs.findings import Findings
from datadiet.inputs.logs import detection, fields, misfits, w3c
from datadiet.inputs.logs.fields import Fields, Options
from datadiet.inputs.logs.layout import Layout

SCHEMA = fields.SCHEMA.append(lines.SCHEMA.field("source_id"))
BATCH_BYTES = 4 << 20
PARQUET_BATCH_ROWS = 8192
# So many lines of another format are a change of format, and fewer an accident.
FEWEST_TO_CHANGE = 3
MOST_CHANGES = 3
SAMPLE_LINES = 300


@dataclass(frozen=True)
class Source:
    """Lines of one file. `seen` is the file as an earlier run loaded it, if it has grown since."""

    piece: lines.Piece
    layout: Layout
    seen: InputFile | None = None
    is_parquet: bool = False


@dataclass(frozen=True)
class Work:
    """A piece of a large file, or many small files."""

    sources: list[Source]
    setting: str
    options: Options
    findings: Findings


@dataclass(frozen=True)
class Block:
    """`rows` has each `line`, its `number` in its piece, and its `source` among the work's."""

    layout: Layout
    rows: pa.RecordBatch


def read(work: Work) -> Iterator[pa.RecordBatch]:
    for batches in ahead(functools.partial(parse, work), gathered(blocks(work))):
        yield from batches


def blocks(work: Work) -> Iterator[Block]:
    for position, source in enumerate(work.sources):
        with work.findings.catch(source.piece.file):
            layout = source.layout
            for end, texts, numbers in numbered(source):
                found = {"line": texts, "number": numbers, "source": np.full(len(texts), position)}
                for section in sections(layout, pa.record_batch(found)):
                    layout = section.layout
                    if source.seen and end <= source.seen.size:
                        section = replace(section, rows=echoes(section.rows, source))
                    if len(section.rows):
                        yield section


def numbered(source: Source) -> Iterator[tuple[int, pa.Array, np.ndarray]]:
    """Blocks of lines. The rows of CloudFront's Parquet become lines of its JSON."""
    if not source.is_parquet:
        yield from lines.numbered(source.piece, BATCH_BYTES)
        return
    count = 0
    try:
        with pq.ParquetFile(source.piece.file.path) as file:
            for rows in file.iter_batches(PARQUET_BATCH_ROWS):
                named = rows.rename_columns([*map(w3c.column_name, rows.column_names)])
                texts = compute("select to_json(value)::text from batch", named.to_struct_array())
                yield 0, texts, np.arange(count, count := count + len(texts)) + 1
    except pa.ArrowException, OSError:
        raise Unreadable(source.piece.file, "is a damaged or unfinished Parquet file.") from None


def sections(layout: Layout, rows: pa.RecordBatch) -> Iterator[Block]:
    """A `#Fields:` line names the columns from there on."""
    if layout.header is None:
        yield Block(layout, rows)
        return
    marks = pc.indices_nonzero(pc.starts_with(rows["line"], "#")).to_pylist()
    header = layout.header
    for mark, end in zip([-1, *marks], [*marks, len(rows)], strict=True):
        if mark >= 0 and (text := rows["line"][mark].as_py()).startswith(w3c.HEADER):
            header = text
        section = rows[mark + 1 : end]
        if len(section) or end == len(rows):
            sample = section["line"][: detection.VOTERS].to_pylist()
            yield Block(w3c.layout_of(header, sample, layout.name == "cloudfront"), section)


def hashes(texts: pa.Array) -> np.ndarray:
    return np.asarray(compute("select hash(value) from batch", texts))


@functools.lru_cache(maxsize=1)
def added_lines(file: InputFile, seen: InputFile) -> np.ndarray:
    """Sorted hashes of the lines that a file has gained, and a last one above them all."""
    piece = lines.Piece(file, 0, seen.size - len(lines.unterminated_tail(seen)), file.size, [])
    found = [hashes(texts) for _, texts, _ in lines.numbered(piece, BATCH_BYTES)]
    return np.sort(np.concatenate([*found, np.array([2**64 - 1], np.uint64)]))


def echoes(rows: pa.RecordBatch, source: Source) -> pa.RecordBatch:
    """Of lines that are already stored, those that the file has since repeated.

    Equal lines in one file are separate requests, so these have to be counted again to tell how
    many are new. The rest need no parsing. A collision only lets a stored line through.
    """
    assert source.seen
    added, found = added_lines(source.piece.file, source.seen), hashes(rows["line"])
    return rows.filter(added[added.searchsorted(found)] == found)


def gathered(small: Iterator[Block]) -> Iterator[Block]:
    """Join the blocks of small files, so that a batch's fixed costs are paid once for many."""
    held: list[Block] = []
    size = 0
    for block in small:
        if held and (size > BATCH_BYTES // 2 or block.layout != held[0].layout):
            yield joined(held)
            held, size = [], 0
        held.append(block)
        size += block.rows.nbytes
    if held:
        yield joined(held)


def joined(held: Sequence[Block]) -> Block:
    rows = [block.rows for block in held]
    return Block(held[0].layout, pa.concat_batches(rows) if len(rows) > 1 else rows[0])


def parse(work: Work, block: Block, changes: int = 0) -> list[pa.RecordBatch]:
    """Lines that do not fit are tried in the other formats that the setting allows."""
    layout, rows = block.layout, block.rows
    found = Fields(layout, rows["line"], work.options)
    batch, is_left = found.batch(), found.is_message()
    fails = pc.and_not(pc.or_(batch["requested_at"].is_null(), batch["target"].is_null()), is_left)
    others = []
    if fails.true_count and layout.messages:
        is_message = pc.match_substring_regex(
            pc.if_else(fails, rows["line"], None), layout.messages
        )
        is_left = pc.or_(is_left, is_message.fill_null(False))
        fails = pc.and_not(fails, is_left)
    if fails.true_count and changes < MOST_CHANGES:
        for source in pc.unique(rows["source"].filter(fails)):
            is_odd = pc.and_(fails, pc.equal(rows["source"], source))
            odd = rows.filter(is_odd)
            if other := changed_layout(work, work.sources[source.as_py()], layout, odd["line"]):
                others += parse(work, Block(other, odd), changes + 1)
                is_left = pc.or_(is_left, is_odd)
    if is_left.true_count:
        batch, rows = batch.filter(pc.invert(is_left)), rows.filter(pc.invert(is_left))
    note_misfits(work, layout, rows, batch)
    source_ids = np.array([source.piece.source_id for source in work.sources], np.int32)
    return [
        batch.append_column(SCHEMA[-1], pa.array(source_ids[np.asarray(rows["source"])])),
        *others,
    ]


def changed_layout(work: Work, source: Source, layout: Layout, odd: pa.Array) -> Layout | None:
    fewest = FEWEST_TO_CHANGE if work.setting == log_formats.AUTO else 1
    if len(odd) < fewest:
        return None
    sample = odd.take(np.arange(0, len(odd), len(odd) // SAMPLE_LINES + 1)).to_pylist()
    layouts = log_formats.layouts_of(work.setting)
    with work.findings.catch(source.piece.file):
        other = detection.detect(source.piece.file.name, layouts, sample, work.options)
        if other and other != layout and sum(map(other.fits, sample)) >= fewest:
            return other
    return None


def note_misfits(work: Work, layout: Layout, rows: pa.RecordBatch, batch: pa.RecordBatch) -> None:
    """The first of each file."""
    unsound = np.flatnonzero(~np.asarray(misfits.is_sound(batch, work.options)))
    _, firsts = np.unique(np.asarray(rows["source"])[unsound], return_index=True)
    for at in unsound[firsts].tolist():
        [row] = rows[at : at + 1].to_pylist()
        why = misfits.explain(layout, row["line"], batch[at : at + 1], work.options)
        work.findings.misfit(work.sources[row["source"]].piece, row["number"], why)
