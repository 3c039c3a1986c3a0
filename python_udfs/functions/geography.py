"""IPs to places, from a MaxMind-format database.

All addresses of a batch walk the file's search tree together, so Python decodes one record for
each distinct place and not one for each IP.
"""

import csv
import functools
import itertools
from pathlib import Path
from socket import AF_INET6, inet_pton
from typing import Any

import maxminddb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from python_udfs.errors import DietError

FIELDS = ("continent", "country", "country_code", "subdivision", "city")
PLACE = pa.struct([(name, pa.string()) for name in FIELDS])
UNKNOWN = "Unknown"
NOWHERE = (UNKNOWN,) * len(FIELDS)
SAMPLE_NETWORKS = 10_000
IPV4 = r"^(?P<a>\d+)\.(?P<b>\d+)\.(?P<c>\d+)\.(?P<d>\d+)$"


@functools.cache
def countries() -> dict[str, tuple[str, str]]:
    """The continent and name of each ISO code, as GeoNames (geonames.org, CC BY 4.0) has them."""
    with Path(__file__).with_name("countries.csv").open(encoding="utf-8") as file:
        return {code: (continent, name) for code, continent, name in [*csv.reader(file)][1:]}


def country_of(code: str | None) -> tuple[str, str]:
    """The continent and the name of a country. A CDN's `XX`, or `T1` for Tor, is `Unknown`."""
    return countries().get((code or "").upper(), (UNKNOWN, UNKNOWN))


def place_of(record: Any) -> tuple[str, ...]:
    """Read a record as MaxMind and DB-IP nest it, or with IPinfo's and ip-location-db's flat keys.

    Only the country's code is taken from it, so a country has one name whatever the source.
    """
    if not isinstance(record, dict):
        return NOWHERE

    def name(part: Any) -> str:
        return (part.get("names", {}).get("en") if isinstance(part, dict) else part) or UNKNOWN

    country = (
        record.get("country_code") or record.get("country") or record.get("registered_country")
    )
    code = str(country.get("iso_code") if isinstance(country, dict) else country).upper()
    if code not in countries():
        return (name(record.get("continent")), *NOWHERE[1:])
    [subdivision, *_] = record.get("subdivisions") or [record.get("region") or record.get("state1")]
    return (*country_of(code), code, name(subdivision), name(record.get("city")))


class GeoDatabase:
    def __init__(self, path: Path) -> None:
        try:
            self.reader = maxminddb.open_database(path)
        except maxminddb.InvalidDatabaseError, ValueError:
            raise DietError(f"geoip_database {path} is not a MaxMind-format file.") from None
        facts = self.reader.metadata()
        self.node_count, self.record_bits = facts.node_count, facts.record_size
        self.has_ipv6 = facts.ip_version == 6
        shape = (self.node_count, self.record_bits // 4)
        self.nodes = np.asarray(np.memmap(path, np.uint8, "r", shape=shape))
        self.places: dict[int, tuple[str, ...]] = {}
        self.ipv4_root = int(self.walk(0, np.zeros((1, 12), np.uint8))[0]) if self.has_ipv6 else 0
        if not self.has_places():
            raise DietError(
                f"geoip_database {path} has no countries. Is it an ASN or ISP file? "
                "Give a city or country file."
            )

    def has_places(self) -> bool:
        """By its first networks that have any record."""
        records = (record for _, record in itertools.islice(self.reader, SAMPLE_NETWORKS))
        return any(place_of(record) != NOWHERE for record in records)

    def children(self, nodes: np.ndarray, bits: np.ndarray) -> np.ndarray:
        width = self.record_bits // 8
        first = bits * (self.nodes.shape[1] - width)
        child = np.zeros(len(nodes), np.int64)
        if self.record_bits == 28:  # The middle byte holds the top four bits of both records.
            child += self.nodes[nodes, 3] >> (4 - 4 * bits) & 15
        for byte in range(width):
            child = child << 8 | self.nodes[nodes, first + byte]
        return child

    def walk(self, root: int, addresses: np.ndarray) -> np.ndarray:
        """Where each address, a row of bytes, ends. Values above `node_count` are records."""
        at = np.full(len(addresses), root, np.int64)
        walking = np.arange(len(addresses))
        for depth in range(8 * addresses.shape[1]):
            walking = walking[at[walking] < self.node_count]
            bits = addresses[walking, depth // 8].astype(np.int64) >> (7 - depth % 8) & 1
            at[walking] = self.children(at[walking], bits)
        return at

    def locate(self, ips: pa.Array) -> pa.StructArray:
        ends = np.full(len(ips), self.node_count, np.int64)
        octets = pc.extract_regex(ips, IPV4)
        is_ipv4 = np.asarray(octets.is_valid())
        columns = [pc.cast(octet, pa.uint8()) for octet in octets.drop_null().flatten()]
        ends[is_ipv4] = self.walk(self.ipv4_root, np.column_stack(columns))
        if self.has_ipv6:
            is_ipv6 = np.asarray(pc.ends_with(ips, "/64"))
            packed = b"".join(
                inet_pton(AF_INET6, ip[:-3]) for ip in ips.filter(is_ipv6).to_pylist()
            )
            ends[is_ipv6] = self.walk(0, np.frombuffer(packed, np.uint8).reshape(-1, 16))
        records, examples, inverse = np.unique(ends, return_index=True, return_inverse=True)
        for record, ip in zip(records.tolist(), ips.take(examples).to_pylist(), strict=True):
            if record > self.node_count and record not in self.places:
                self.places[record] = place_of(self.reader.get(ip.removesuffix("/64")))
        places = [self.places.get(record, NOWHERE) for record in records.tolist()]
        return pa.array(places, PLACE).take(inverse)


@functools.lru_cache(maxsize=1)
def open_database(path: Path, modified: float) -> GeoDatabase:
    return GeoDatabase(path)


def locate(ips: pa.Array, database: Path | None) -> pa.StructArray:
    """The place of each canonical IP; `Unknown` for host names, and without a database."""
    if not database:
        return pa.array([NOWHERE], PLACE).take(np.zeros(len(ips), np.int32))
    return open_database(database, database.stat().st_mtime).locate(ips)


def locate_codes(codes: pa.Array) -> pa.StructArray:
    """The place of each country code that a CDN logged, with no subdivision or city."""
    distinct = pc.unique(codes)
    places = [place_of({"country_code": code}) for code in distinct.to_pylist()]
    return pa.array(places, PLACE).take(pc.index_in(codes, distinct))
