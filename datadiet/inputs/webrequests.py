"""Web requests: lines of a log, or rows of Wikimedia's refined webrequest table."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.inputs import lines, log_formats
from datadiet.inputs.base import Reader
from datadiet.inputs.files import InputFile
from datadiet.store import periods
from datadiet.store.engine import Engine
from python_udfs.errors import DietError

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


def check_refined(file: InputFile) -> None:
    try:
        columns = {name.lower() for name in pq.read_schema(file.path).names}
    except pa.ArrowInvalid:
        raise DietError(f"{file.path} is not a Parquet file. Is webrequest_format right?") from None
    if missing := [name for name in REFINED_REQUIRED if name not in columns]:
        raise DietError(f"{file.path} lacks the webrequest columns {', '.join(missing)}.")


class WebrequestReader(Reader):
    def open(self, engine: Engine, files: Sequence[InputFile]) -> dict[str, str]:
        name = self.settings["webrequest_format"]
        refined = pa.schema(REFINED_REQUIRED | REFINED_OPTIONAL)
        if name == "wikimedia_parquet":
            for file in files:
                check_refined(file)
            self.only_period = self.period_of(files)
            return {
                "log_lines": engine.no_rows(lines.SCHEMA),
                "refined_requests": engine.read_input_files([f.path for f in files], refined),
            }
        is_whole = (
            lines.is_json
            if name in log_formats.JSON_FORMATS
            else re.compile(log_formats.compile_format(name).pattern).match
        )
        pieces = [p for n, file in enumerate(files) for p in self.line_pieces(file, n, is_whole)]
        return {
            "log_lines": engine.read_batches(pieces, lines.read, lines.SCHEMA),
            "refined_requests": engine.no_rows(refined.append(lines.SCHEMA.field("source_id"))),
        }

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
