"""Each maker's way of filling a MaxMind-format file."""

import pyarrow as pa
import pytest
from mmdb_writer import MMDBWriter
from netaddr import IPSet

from python_udfs.errors import DietError
from python_udfs.functions import geography

PARIS = ("Europe", "France", "FR", "Île-de-France", "Paris")
FRANCE = ("Europe", "France", "FR", "Unknown", "Unknown")


def locate(folder, record):
    writer = MMDBWriter()
    writer.insert_network(IPSet(["11.0.0.0/24"]), record)
    writer.to_db_file(str(folder / "geo.mmdb"))
    [place] = geography.locate(pa.array(["11.0.0.1"]), folder / "geo.mmdb").to_pylist()
    return tuple(place.values())


@pytest.mark.parametrize(
    ("record", "place"),
    [
        ({"country": "FR", "region": PARIS[3], "city": "Paris"}, PARIS),
        ({"country": "Frankreich", "country_code": "FR", "continent": "EU"}, FRANCE),
        ({"country_code": "FR", "state1": PARIS[3], "state2": "", "city": "Paris"}, PARIS),
        ({"registered_country": {"iso_code": "FR", "names": {"en": "France"}}}, FRANCE),
    ],
    ids=["IPinfo location", "IPinfo lite", "ip-location-db", "registered only"],
)
def test_a_record_is_read_whole(tmp_path, record, place):
    assert locate(tmp_path, record) == place


def test_a_file_of_networks_owners_is_refused(tmp_path):
    with pytest.raises(DietError, match=r"geo\.mmdb has no countries\. Is it an ASN"):
        locate(tmp_path, {"autonomous_system_number": 64496})


def test_a_cdns_code_gives_the_same_names():
    places = geography.locate_codes(pa.array(["FR", "XX", None])).to_pylist()
    assert [tuple(place.values()) for place in places] == [FRANCE, *[geography.NOWHERE] * 2]
