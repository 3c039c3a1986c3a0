"""The times that logs have, to the second in UTC. Each distinct text is parsed once."""

import re

import pyarrow as pa

from datadiet.inputs.batch_sql import compute

OFFSET = r"(?i)(z|utc|[+-]\d\d(:?\d\d)?)$"
# A count is of seconds, milliseconds, microseconds or nanoseconds: whichever gives our age.
USUAL = rf"""
    case
        when value like '%/___/%' then coalesce(
            epoch(try_strptime(value, '%d/%b/%Y:%H:%M:%S %z')),
            epoch(timezone($1, try_strptime(split_part(value, '.', 1), '%d/%b/%Y:%H:%M:%S')))
        )
        when not contains(value, ':') then 1e-5 + try_cast(value as double)
            / pow(1000, greatest(0, floor((log10(try_cast(value as double)) - 8.5) / 3)))
        when ends_with(value, 'Z') then epoch(try_cast(value as timestamp))
        when regexp_matches(value, '{OFFSET}')
            then epoch(try_cast(replace(replace(value, ' +', '+'), ' -', '-') as timestamptz))
        else epoch(timezone($1, try_cast(value as timestamp)))
    end
"""


def lacks_offset(text: str) -> bool:
    return ":" in text and not re.search(OFFSET, text)


def parse(texts: pa.Array, zone: str, strptime: str = "") -> pa.Array:
    """`zone` is that of the times which have no offset."""
    if not strptime:
        seconds, parameters = USUAL, [zone]
    elif "%z" in strptime.lower():
        seconds, parameters = "epoch(try_strptime(value, $1))", [strptime]
    else:
        seconds, parameters = "epoch(timezone($1, try_strptime(value, $2)))", [zone, strptime]
    query = f"""
        select case when seconds between 0 and 2e11
            then make_timestamp(cast(seconds as bigint) * 1000000) end
        from (select floor(try({seconds})) as seconds from batch)
    """
    distinct = texts.dictionary_encode()
    if not len(distinct.dictionary):
        return pa.nulls(len(texts), pa.timestamp("us"))
    return compute(query, distinct.dictionary, *parameters).take(distinct.indices)
