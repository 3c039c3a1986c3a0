"""Web requests: lines of a log, or rows of Wikimedia's refined webrequest table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.inputs import lines, log_formats
from datadiet.inputs.base import Reader, check_types, parquet_columns, parquet_rows
from datadiet.inputs.files import InputFile, Unreadable
from datadiet.inputs.log_formats import AUTO, CLOUDFRONT_JSON, REFINED
from datadiet.inputs.logs import detection, reading, w3c
from datadiet.inputs.logs.fields import Options
from datadiet.inputs.logs.layout import Layout
from datadiet.inputs.logs.reading import Source, Work
from datadiet.store import periods
from datadiet.store.engine import Engine

MAP = pa.map_(pa.string(), pa.string())
REFINED_REQUIRED = {
    "ts": pa.timestamp("us"),
    "client_ip": pa.string(),
    "user_agent": pa.string(),
    "is_pageview": pa.bool_(),
    "agent_type": pa.string(),
    "access_method": pa.string(),
    "pageview_info": MAP,
    "geocoded_data": MAP,
    "user_agent_map": MAP,
    "x_analytics_map": MAP,
}
REFINED_OPTIONAL = {
    "is_redirect_to_pageview": pa.bool_(),
    "uri_host": pa.string(),
    "uri_path": pa.string(),
    "uri_query": pa.string(),
    "http_method": pa.string(),
    "http_status": pa.string(),
    "response_size": pa.int64(),
    "referer": pa.string(),
    "accept_language": pa.string(),
    "hostname": pa.string(),
    "sequence": pa.int64(),
}
REFINED_COLUMNS = pa.schema(REFINED_REQUIRED | REFINED_OPTIONAL)
# Small files are read together, up to this many bytes. Compressed ones grow about tenfold.
WORK_BYTES = 8 << 20


class WebrequestReader(Reader):
    def open(self, engine: Engine, files: Sequence[InputFile]) -> dict[str, str]:
        self.setting = self.settings["webrequest_format"]
        zone, proxies = self.settings.get("log_time_zone"), self.settings.get("trusted_proxies")
        self.options = Options(self.now, zone or None, proxies or None)
        self.refined: dict[int, Path] = {}
        self.layouts: dict[InputFile, Layout] = {}
        self.served_pages: list[str] = []
        sources = self.pieces_of(files, self.plan)
        detection.check_not_rewritten(self.served_pages)
        self.notes += self.describe()
        if self.refined and not sources:
            self.only_period = self.period_of([files[number] for number in self.refined])
        self.formats = {
            f"{layout.name}{' as JSON' * (not layout.pattern)}" for layout in self.layouts.values()
        }
        return {
            "log_lines": engine.read_batches([*self.share(sources)], reading.read, reading.SCHEMA),
            "refined_requests": parquet_rows(engine, self.refined, REFINED_COLUMNS),
        }

    def plan(self, file: InputFile, source_id: int) -> list[Source]:
        columns = parquet_columns(file)
        if columns is not None:
            return self.plan_parquet(file, source_id, columns)
        if self.setting == REFINED:
            raise Unreadable(file, "is not a Parquet file. Is webrequest_format right?")
        sample = lines.split(lines.head(file)).to_pylist()
        found = self.layout_of(file, sample)
        # Its lines may be stored under an earlier format. If not, the checks leave it out.
        layout = found or log_formats.layouts_of(self.setting)[0]
        pieces = list(self.line_pieces(file, source_id, layout.fits))
        if found:
            self.layouts[file] = found
            self.served_pages += detection.served_pages(found, sample)
        if layout.header is not None and pieces:
            pieces = [replace(pieces[0], stop=pieces[-1].stop)]
        seen = self.ledger.earlier(file) if pieces and pieces[0].stop else None
        if seen:
            self.grown.add(file)
        return [Source(piece, layout, seen) for piece in pieces]

    def layout_of(self, file: InputFile, sample: Sequence[str]) -> Layout | None:
        header = next((line for line in sample if line.startswith(w3c.HEADER)), None)
        if header and self.setting in (AUTO, "w3c", "cloudfront"):
            values = [line for line in sample[: 2 * detection.VOTERS] if not line.startswith("#")]
            layout = w3c.layout_of(header, values, self.setting == "cloudfront")
            if need := layout.lacks(dict.fromkeys(layout.wanted)):
                raise Unreadable(file, f"does not log {need}, by its {w3c.HEADER} line.")
            return layout
        layouts = log_formats.layouts_of(self.setting)
        return detection.detect(file.name, layouts, sample, self.options)

    def plan_parquet(self, file: InputFile, source_id: int, columns: list[str]) -> list[Source]:
        is_cloudfront = "c-ip" in map(w3c.column_name, columns)
        if self.setting == "cloudfront" or (self.setting == AUTO and is_cloudfront):
            self.layouts[file] = CLOUDFRONT_JSON
            piece = lines.Piece(file, source_id, 0, file.size, [])
            return [Source(piece, CLOUDFRONT_JSON, is_parquet=True)]
        if self.setting not in (AUTO, REFINED):
            raise Unreadable(file, "is a Parquet file. Is webrequest_format right?")
        if missing := [name for name in REFINED_REQUIRED if name not in map(str.lower, columns)]:
            raise Unreadable(file, f"lacks the webrequest columns {', '.join(missing)}.")
        check_types(file, REFINED_COLUMNS)
        self.refined[source_id] = file.path
        return []

    def share(self, sources: Sequence[Source]) -> Iterator[Work]:
        """Files of one format go together."""
        some: list[Source] = []
        size = 0
        for source in sorted(sources, key=lambda source: source.layout.name):
            some.append(source)
            size += (source.piece.stop or source.piece.file.size) - source.piece.start
            if size >= WORK_BYTES:
                yield Work(some, self.setting, self.options, self.findings)
                some, size = [], 0
        if some:
            yield Work(some, self.setting, self.options, self.findings)

    def describe(self) -> Iterator[str]:
        """What the run says of the formats that it found."""
        counts = Counter(layout.name for layout in self.layouts.values())
        counts += Counter({REFINED: len(self.refined)})
        if self.setting == AUTO and counts:
            found = (f"{n:,} file{'s' * (n > 1)} as {name}" for name, n in counts.most_common())
            yield f"webrequest_path: read {', '.join(found)}."
        remarks: dict[str, InputFile] = {}
        for file, layout in self.layouts.items():
            if "user_agent" in layout.optional or "user_agent" not in layout.sources:
                remark = "has no user agents, so spiders count as users."
                remarks.setdefault(f"{remark} {layout.how_to_log_agent}", file)
            if layout.zone == "guessed" and not self.options.zone:
                remark = "has times without an offset, which are read as UTC."
                remarks.setdefault(f"{remark} Set log_time_zone to their zone.", file)
        yield from (f"{file.name} {remark}" for remark, file in remarks.items())

    def period_of(self, files: Sequence[InputFile]) -> str | None:
        """The one period of all rows, where the files' footers prove that there is just one."""
        found = set()
        for footer in (pq.read_metadata(file.path) for file in files):
            column = [
                footer.schema.column(n).path.lower() for n in range(footer.num_columns)
            ].index("ts")
            for times in (
                footer.row_group(n).column(column).statistics for n in range(footer.num_row_groups)
            ):
                if not (times and times.has_min_max and times.null_count == 0):
                    return None
                if times.logical_type.type != "TIMESTAMP":
                    return None
                for hour in map(periods.name, (times.min, times.max)):
                    if not "1990" < hour <= periods.name(self.now):
                        return None
                    found.add(periods.enclosing(hour, self.settings["release_period"]))
        return found.pop() if len(found) == 1 else None
