"""The times that logs have, to the second in UTC. Each distinct text is parsed once."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from datadiet.inputs.batch_sql import compute

OFFSET = r"(?:[zZ]|UTC|[+-]\d\d(?::?\d\d)?)$"
LATEST = 2 * 10**17
ISO = r"^\d{4}[-/][\d/-]+[T ]\d+:"
# How a spelling is known, and its seconds since 1970. `$1` is the zone of times without an offset.
SPELLINGS = {
    r"^\d+/[A-Za-z]+/[\d:]+ ": "epoch(try_strptime(value, '%d/%b/%Y:%H:%M:%S %z'))",
    r"^\d+/[A-Za-z]+/": "epoch(timezone($1, strptime(split_part(value, '.', 1), '%d/%b/%Y:%X')))",
    rf"{ISO}.*Z$": "epoch(try_cast(value as timestamp))",
    rf"{ISO}.*{OFFSET}": "epoch(replace(replace(value, ' +', '+'), ' -', '-')::timestamptz)",
    ISO: "epoch(timezone($1, try_cast(value as timestamp)))",
    # A count is of seconds, or of thousandths, millionths or billionths: whichever gives our age.
    r"^[\d.e+]+$": "5e-7 + value::double / 1000 ^ greatest(0, floor((log(value::double) - 8) / 3))",
}


def lacks_offset(text: str) -> bool:
    return ":" in text and not re.search(OFFSET, text)


def convert(texts: pa.Array, seconds: str, *parameters: str) -> pa.Array:
    query = f"select try(make_timestamp(floor({seconds})::bigint * 1000000)) from batch"
    return compute(query, texts, *parameters)


def parse(texts: pa.Array, zone: str, strptime: str = "") -> pa.Array:
    distinct = texts.dictionary_encode()
    left, found = distinct.dictionary, pa.nulls(len(distinct.dictionary), pa.timestamp("us"))
    if "%z" in strptime.lower() and len(left):
        found = convert(left, "epoch(try_strptime(value, $1))", strptime)
    elif strptime and len(left):
        found = convert(left, "epoch(timezone($1, try_strptime(value, $2)))", zone, strptime)
    for spelling, seconds in () if strptime else SPELLINGS.items():
        if left.null_count == len(left):
            break
        if (is_so := pc.match_substring_regex(left, spelling)).true_count:
            some = convert(pc.if_else(is_so, left, None), seconds, *[zone] * ("$1" in seconds))
            left, found = pc.if_else(is_so, None, left), pc.coalesce(found, some)
    # Spark cannot hold every year that DuckDB can.
    return pc.if_else(pc.less(pc.abs(found.cast(pa.int64())), LATEST), found, None).take(
        distinct.indices
    )
