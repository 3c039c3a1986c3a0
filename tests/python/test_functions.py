import ipaddress
import random

import maxminddb
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from datadiet.demo import geo
from datadiet.inputs.lines import PADDING, split
from python_udfs.functions import geography
from python_udfs.functions.addresses import canonical_ip

quick = settings(max_examples=200, derandomize=True, database=None, deadline=None)


@quick
@given(st.ip_addresses(v=6).filter(int))
def test_every_spelling_of_an_ipv6_address_is_one_ip(address):
    network = ipaddress.ip_network((address, 64), strict=False)
    spellings = [str(address), address.exploded.upper(), f"[{address}]:8080", f"{address}%eth0"]
    assert {canonical_ip(text) for text in spellings} == {str(address.ipv4_mapped or network)}


@quick
@given(
    st.lists(st.sampled_from([b"\n", b"\r\n", b" ", b"a", b"\xff", b"\xc3\xa9", b"\0"]), min_size=1)
)
def test_any_bytes_split_into_lines(pieces):
    block = b"".join(pieces)
    expected = [line.strip(PADDING) for line in block.decode(errors="replace").split("\n")]
    assert split(block).to_pylist() == [line for line in expected if line]


def check_against_maxminds_reader(path, ips):
    reader = maxminddb.open_database(path)
    expected = [geography.place_of(reader.get(ip.removesuffix("/64"))) for ip in ips]
    assert [
        tuple(p.values()) for p in geography.locate(pa.array(ips), path).to_pylist()
    ] == expected
    return expected


def test_the_batch_lookup_agrees_with_maxminds_reader(tmp_path):
    generator = random.Random(1)
    ips = [f"198.{generator.randint(17, 19)}.{generator.randrange(256)}.7" for _ in range(2000)]
    ips += [f"2001:db8:{n:x}::/64" for n in range(30)]
    places = check_against_maxminds_reader(geo.write(tmp_path / "city.mmdb"), ips)
    assert set(places) == {*geo.PLACES, geography.NOWHERE}


def test_maxminds_test_database(outside):
    path = outside / "GeoIP2-City-Test.mmdb"
    networks = [network for network, _ in maxminddb.open_database(path)]
    ips = [canonical_ip(ip) for ip in ("::ffff:81.2.69.160", *(str(n[0]) for n in networks))]
    places = check_against_maxminds_reader(path, [ip for ip in ips if ip])
    assert places[0] == ("Europe", "United Kingdom", "GB", "England", "London")
