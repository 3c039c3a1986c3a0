"""What each action of the allow-list makes of a column of text. NULL stays NULL."""

import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from datadiet.events import shapes
from datadiet.inputs.batch_sql import compute
from python_udfs.errors import DietError
from python_udfs.functions import geography, user_agents
from python_udfs.functions.addresses import canonical_ip
from python_udfs.functions.distinct import map_distinct

COUNT = r"^\+?\d{1,18}(\.0*)?$"
PLAIN_IPV4 = r"^((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$"
# The macro `event_time`, for columns that no SQL of a model can name.
TIMES = """
select case
    when regexp_matches(value, '^[12][0-9]{3}-') then try(make_timestamp(epoch_us(coalesce(
        try_cast(value as timestamptz),
        try_cast(replace(replace(value, ' +', '+'), ' -', '-') as timestamptz)
    ))))
    when regexp_full_match(value, '(19|20)[0-9]{12}') then try_strptime(value, '%Y%m%d%H%M%S')
    when regexp_full_match(value, '[0-9]{10}([0-9]{3}){0,3}([.][0-9]+)?')
        then make_timestamp(cast(value[:10] as bigint) * 1000000)
end
from batch
"""
# Pairs of a bucket's lowest count and its label, in rising order.
type Buckets = Sequence[tuple[int, str]]


def hmac_sha256(texts: pa.Array, salt: bytes) -> pa.Array:
    """RFC 2104, with the key's two blocks digested once and not for each value."""
    key = (salt if len(salt) <= 64 else hashlib.sha256(salt).digest()).ljust(64, b"\0")
    inner, outer = (hashlib.sha256(bytes(byte ^ pad for byte in key)).copy for pad in (0x36, 0x5C))

    def digest(value: bytes) -> bytes:
        first, second = inner(), outer()
        first.update(value)
        second.update(first.digest())
        return second.hexdigest().encode()

    return pc.ascii_upper(map_distinct(texts.cast(pa.binary()), digest, pa.string()))  # type: ignore[arg-type]


def read_salt(file: Path) -> bytes:
    if not (salt := file.read_bytes().strip()):
        raise DietError(f"The salt {file} is empty. Restore it, or delete it to get a new one.")
    return salt


def country(texts: pa.Array, database: Path | None) -> pa.Array:
    distinct = pc.unique(texts).drop_null()
    is_plain = pc.match_substring_regex(distinct, PLAIN_IPV4)
    others = map_distinct(pc.if_else(is_plain, None, distinct), canonical_ip, pa.string())
    ips = pc.if_else(is_plain, distinct, others.fill_null("-"))
    return geography.locate(ips, database).field("country").take(pc.index_in(texts, distinct))


@functools.lru_cache(maxsize=100_000)
def os_family(user_agent: str) -> str:
    return user_agents.parse(user_agent).get("os_family") or "-"


def cut_times(texts: pa.Array, unit: str) -> pa.Array:
    times = compute(TIMES, texts).cast(shapes.TIME)
    return pc.floor_temporal(times, unit=unit).cast(shapes.TIME_RESULTS[unit])


def readable_counts(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_trim_whitespace(texts)
    counts = pc.if_else(pc.match_substring_regex(texts, COUNT), texts, None)
    return counts.cast(pa.float64()).cast(pa.int64(), safe=False)


def bucket(texts: pa.Array, buckets: Buckets) -> pa.Array:
    """The macro `count_bucket`, for columns that no SQL can name."""
    counts = np.asarray(readable_counts(texts).fill_null(-1))
    labels = pa.array([None, *(label for _, label in buckets)], pa.string())
    return labels.take(np.searchsorted([lowest for lowest, _ in buckets], counts, side="right"))


@dataclass(frozen=True)
class Actions:
    """Travels to wherever the engine works, so it holds the salt's path and never the salt."""

    salt_file: Path | None
    geoip_database: Path | None
    buckets: Buckets

    def apply(self, action: str, texts: pa.Array) -> pa.Array:
        if action in shapes.TIME_RESULTS:
            return cut_times(texts, action)
        if texts.null_count == len(texts):
            return texts
        if action == "country":
            return country(texts, self.geoip_database)
        if action == "os_family":
            cut = pc.utf8_slice_codeunits(texts, 0, user_agents.LONGEST_PARSED + 1)
            return map_distinct(cut, os_family, pa.string())
        if action == "edit_count_bucket":
            return bucket(texts, self.buckets)
        assert self.salt_file, "Each period with a field to hash has a salt."
        return hmac_sha256(texts, read_salt(self.salt_file))
