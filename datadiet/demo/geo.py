"""A small geo database. Its networks lie in 198.18.0.0/15, which is reserved for testing."""

from pathlib import Path

from mmdb_writer import MMDBWriter
from netaddr import IPSet

# Continent, country, its code, subdivision and city, from the most readers to the fewest.
PLACES = [
    ("North America", "United States", "US", "New York", "New York"),
    ("Europe", "Germany", "DE", "Berlin", "Berlin"),
    ("Europe", "United Kingdom", "GB", "England", "London"),
    ("North America", "United States", "US", "California", "San Francisco"),
    ("Asia", "India", "IN", "Karnataka", "Bengaluru"),
    ("Europe", "France", "FR", "Île-de-France", "Paris"),
    ("Europe", "Spain", "ES", "Madrid", "Madrid"),
    ("North America", "United States", "US", "California", "Fresno"),
    ("South America", "Brazil", "BR", "São Paulo", "São Paulo"),
    ("Europe", "Germany", "DE", "Bavaria", "Munich"),
    ("Asia", "Japan", "JP", "Tokyo", "Tokyo"),
    ("North America", "Canada", "CA", "Ontario", "Toronto"),
    ("Europe", "United Kingdom", "GB", "Scotland", "Inverness"),
    ("Europe", "Germany", "DE", "Bavaria", "Passau"),
    ("Africa", "Kenya", "KE", "Nairobi County", "Nairobi"),
    ("Oceania", "Australia", "AU", "Tasmania", "Hobart"),
    ("Europe", "Spain", "ES", "Aragon", "Teruel"),
    ("Europe", "Iceland", "IS", "Westfjords", "Ísafjörður"),
]
HOSTS = 2048


def address(place: int, host: int) -> str:
    return f"198.18.{place * 8 + host // 256}.{host % 256}"


def record(continent: str, country: str, code: str, subdivision: str, city: str) -> dict:
    return {
        "continent": {"names": {"en": continent}},
        "country": {"iso_code": code, "names": {"en": country}},
        "subdivisions": [{"names": {"en": subdivision}}],
        "city": {"names": {"en": city}},
    }


def write(path: Path) -> Path:
    writer = MMDBWriter(ip_version=6, ipv4_compatible=True, database_type="Demo-City")
    for number, place in enumerate(PLACES):
        networks = [f"{address(number, 0)}/21", f"2001:db8:{number:x}::/48"]
        writer.insert_network(IPSet(networks), record(*place))
    writer.to_db_file(str(path))
    return path
