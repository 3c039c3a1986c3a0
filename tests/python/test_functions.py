import csv
import ipaddress
import random
import re
from pathlib import Path

import crawleruseragents
import maxminddb
import pyarrow as pa
import pytest
from crawlerdetect import CrawlerDetect
from hypothesis import given, settings
from hypothesis import strategies as st

from datadiet.demo import geo
from datadiet.inputs.lines import PADDING, split
from python_udfs.functions import crawlers, geography, user_agents
from python_udfs.functions.addresses import canonical_ip
from python_udfs.functions.ranges import range_pattern

quick = settings(max_examples=200, derandomize=True, database=None, deadline=None)


@quick
@given(st.ip_addresses(v=6).filter(int))
def test_every_spelling_of_an_ipv6_address_is_one_ip(address):
    network = ipaddress.ip_network((address, 64), strict=False)
    spellings = [str(address), address.exploded.upper(), f"[{address}]:8080", f"{address}%eth0"]
    is_nat64 = address in ipaddress.ip_network("64:ff9b::/32")
    inside = address.ipv4_mapped or address.sixtofour or (address.teredo or [None])[-1]
    inside = ipaddress.ip_address(address.packed[12:]) if is_nat64 else inside
    assert {canonical_ip(text) for text in spellings} == {str(inside or network)}


@pytest.mark.parametrize(
    "wrapped",
    ["2002:c000:221:5::1", "64:ff9b::192.0.2.33", "64:ff9b:1::c000:221", "2001:0:1:2::3fff:fdde"],
)
def test_a_wrapped_ipv4_address_counts_as_itself(wrapped):
    assert canonical_ip(wrapped) == "192.0.2.33"


@quick
@given(
    st.sampled_from(["11.1.110.1", "1.0.0.0", "2001:db8::", "2a06:98c0:0:f0::", "fd00:0:1ff::"]),
    st.integers(0, 64),
)
def test_a_ranges_pattern_fits_just_the_ips_in_it(start, prefix):
    first = ipaddress.ip_address(start)
    bits = min(first.max_prefixlen, 64)
    network = ipaddress.ip_network((first, min(prefix, bits)), strict=False)
    pattern = re.compile(range_pattern([str(network)]))
    for bit in range(first.max_prefixlen - bits, first.max_prefixlen):
        address = type(first)(int(first) ^ 1 << bit)
        if ip := canonical_ip(str(address)):
            is_wrapped = address.version == 6 and ":" not in ip
            assert is_wrapped or bool(pattern.match(ip)) == (address in network), address


def test_labelled_agents():
    with (Path(__file__).parent / "cases/agents.csv").open(encoding="utf-8") as file:
        labels = {row["user_agent"]: row["agent_type"] for row in csv.DictReader(file)}
    labels |= dict.fromkeys(["-", "Tool/1.0 (Linux; +https://tool.example/)"], "spider")
    labels |= dict.fromkeys(["Lynx/2.9.0 libwww-FM/2.14", "Recipes/7.1 (iOS 17; Phone)"], "user")
    found = {a: "spider" if user_agents.describe(a, None)[1] else "user" for a in labels}
    assert found == labels


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        ("Mozilla/5.0 (compatible; Googlebot/2.1)", ("Googlebot", "search-engine", "Google")),
        ("Mozilla/5.0 (compatible; ClaudeBot/1.0)", ("ClaudeBot", "ai-crawler", None)),
        ("python-requests/2.3 PerplexityBot/1.0", ("PerplexityBot", "ai-crawler", None)),
        ("Google-Read-Aloud", ("Google-Read-Aloud", "search-engine", None)),
        ("Current jane@example.org RSS Reader", ("Current RSS Reader", "feed-reader", None)),
        ("Mozilla/5.0 (compatible; Ezooms/1.0; jane)", ("ezooms", "other", None)),
        ("jane-examples-bot/1.0", ("Other", "other", None)),
    ],
)
def test_a_crawlers_name_comes_from_the_list(agent, expected):
    assert user_agents.describe(agent, None)[2:] == expected


def test_the_fast_matcher_agrees_with_the_lists_own():
    listed = crawleruseragents.CRAWLER_USER_AGENTS_DATA
    agents = [agent for entry in listed[::5] for agent in entry["instances"][:1]]
    assert all(map(crawlers.named_crawler, agents))
    theirs = CrawlerDetect().is_crawler
    assert [bool(crawlers.further_crawler(a)) for a in agents] == list(map(theirs, agents))
    assert crawlers.SEARCH_ENGINES.keys() <= {crawlers.name_of(e["pattern"]) for e in listed}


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
