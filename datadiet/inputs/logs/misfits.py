"""Say why a line is malformed, by the name of a field and never by its value."""

from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from datadiet.inputs.logs.fields import Options
from datadiet.inputs.logs.format_strings import REST
from datadiet.inputs.logs.layout import Layout, parse_json
from python_udfs.functions.addresses import canonical_ip
from python_udfs.functions.distinct import map_distinct

PLAIN_ADDRESS = r"^(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)(?:\.|$)){4}$|^2[\da-f]{3}(?::[\da-f]{0,4}){2,7}$"
LONGEST_EXPLAINED = 1 << 16


def is_sound(rows: pa.RecordBatch, options: Options) -> pa.Array:
    """False for the rows that the models will count as malformed."""
    has_client = pc.match_substring_regex(rows["peer"], PLAIN_ADDRESS).fill_null(False)
    if options.trusted_proxies:
        has_client = pc.or_(has_client, rows["forwarded_for"].is_valid())
    if has_client.false_count:
        others = pc.if_else(has_client, None, rows["peer"])
        has_client = pc.or_(has_client, map_distinct(others, canonical_ip, pa.string()).is_valid())
    return pc.and_(pc.and_(has_client, rows["target"].is_valid()), is_plausible(rows, options))


def is_plausible(rows: pa.RecordBatch, options: Options) -> pa.Array:
    time, latest = rows["requested_at"], options.now.replace(tzinfo=None) + timedelta(days=1)
    is_between = pc.and_(pc.greater_equal(time, datetime(1990, 1, 1)), pc.less_equal(time, latest))
    return is_between.fill_null(False)


def explain(layout: Layout, line: str, row: pa.RecordBatch, options: Options) -> str:
    if len(line) > LONGEST_EXPLAINED and not row["requested_at"][0].is_valid:
        return f"does not fit {layout.name}"
    if layout.pattern and (variable := layout.pattern.first_failure(line)):
        place = "after its last field" if variable == REST.name else f"at {variable}"
        return f"does not fit {layout.name} {place}".replace("\0", " ")
    if layout.is_json and parse_json(line[max(0, line.find("{")) :]) is None:
        return "is not a JSON object"
    if (values := layout.peek(line)) is None:
        return f"does not fit {layout.name} inside {' or '.join(layout.inner)}"
    if need := layout.lacks(values):
        return f"lacks {need}"
    if not row["requested_at"][0].is_valid:
        return "has a time that cannot be read"
    if not is_plausible(row, options)[0].as_py():
        return "is dated before 1990, or over a day ahead"
    return "has no usable client address"
