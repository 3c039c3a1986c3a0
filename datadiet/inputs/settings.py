"""Check dbt's vars before any model runs. Defaults are in dbt_project.yml, meanings in the docs."""

import difflib
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from importlib.util import find_spec
from ipaddress import ip_network
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from datadiet.inputs.batch_sql import compute
from datadiet.inputs.log_formats import check_format
from python_udfs.errors import DietError

type Rule = tuple[str, Callable[[Any], object]]


def whole(least: int, most: int = 10**9) -> Rule:
    return (
        f"a whole number from {least} to {most:,}",
        lambda v: type(v) is int and least <= v <= most,
    )


def one_of(*choices: str) -> Rule:
    return " or ".join(choices), lambda value: value in choices


def optional(rule: Rule) -> Rule:
    return rule[0], lambda value: value in (None, "") or rule[1](value)


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def is_text_or_texts(value: Any) -> bool:
    return all(isinstance(v, str) for v in (value if isinstance(value, list) else [value]))


def is_regex(value: Any) -> bool:
    pc.match_substring_regex(pa.array([""]), value)
    return isinstance(value, str)


def are_networks(value: Any) -> bool:
    return is_text_or_texts(value) and all(
        ip_network(v, strict=False) for v in (value if isinstance(value, list) else [value])
    )


def are_country_codes(value: Any) -> bool:
    """YAML reads Norway's `NO` as false, which fails here unless it is quoted."""
    return isinstance(value, list) and all(re.fullmatch("[A-Za-z]{2}", v) for v in value)


def is_begun(value: Any) -> bool:
    start = datetime.fromisoformat(str(value))
    return not start.tzinfo and start.replace(tzinfo=UTC) <= datetime.now(UTC) + timedelta(days=1)


def is_zone(value: Any) -> bool:
    return compute("select name from pg_timezone_names()", pa.nulls(0)).index(value).as_py() >= 0


def is_budget(value: Any) -> bool:
    if not find_spec("opendp"):
        raise DietError(
            "dp_rho needs the extra `dp`, which is not installed. Run: pip install 'datadiet[dp]'"
        )
    return is_number(value) and 0 < value <= 10


PATHS = optional(("a file, folder or glob, or a list of them", is_text_or_texts))
FILE = optional(("the path of an existing file", lambda v: Path(v).expanduser().is_file()))
FLAG: Rule = ("true or false", lambda value: isinstance(value, bool))

RULES: dict[str, Rule] = {
    "webrequest_path": PATHS,
    "webrequest_format": ("a format's name, or an nginx or Apache format string", check_format),
    "log_time_zone": optional(("a time zone such as UTC or Europe/Paris", is_zone)),
    "site": one_of("generic", "wikimedia"),
    "release_period": one_of("hour", "day"),
    "release_delay_hours": ("a number from 0 to 720", lambda v: is_number(v) and 0 <= v <= 720),
    "public_pages": optional(("a regular expression without look-around", is_regex)),
    "sitemap_path": FILE,
    "not_pages": optional(("a regular expression without look-around", is_regex)),
    "ignored_networks": optional(("an address or range, or a list of them", are_networks)),
    "ipv4_prefix": whole(8, 32),
    "ipv6_prefix": whole(16, 64),
    "protected_countries": optional(("a list of quoted two-letter codes", are_country_codes)),
    "dp_rho": optional(("a number above 0, up to 10", is_budget)),
    "trusted_proxies": optional(whole(0, 100)),
    "geoip_database": FILE,
    "min_ips": whole(2),
    "min_pages": whole(1),
    "max_ip_share": ("a number above 0, up to 1", lambda v: is_number(v) and 0 < v <= 1),
    "min_page_ips": whole(1),
    "min_devices": whole(1),
    "device_visits_path": PATHS,
    "reject_random_ids": FLAG,
    "thresholds_since": optional(
        ("a UTC date such as 2027-01-31, no later than tomorrow", is_begun)
    ),
    "ip_user_agent_threshold": whole(2),
    "ip_request_threshold": whole(2),
    "retention_days": whole(1, 36500),
    "events_path": optional(("a folder, or a list of them", is_text_or_texts)),
    "allowlist_path": FILE,
    "allow_keep_all": FLAG,
    "min_editors": whole(1),
    "dummy_workbook": FILE,
    "dummy_keep": optional(("a column name, or a list of them", is_text_or_texts)),
    "dummy_seed": optional(whole(0, 2**63 - 1)),
}


def check_one(name: str, value: Any) -> Any:
    if name not in RULES:
        guess = difflib.get_close_matches(name, RULES, n=1)
        raise DietError(f"{name} is not a setting." + "".join(f" Is it {g}?" for g in guess))
    expected, accepts = RULES[name]
    try:
        if accepts(value):
            return value
    except TypeError, ValueError:
        pass
    raise DietError(f"The setting {name} must be {expected}, not {value!r}.")


def refuse_misspelling(name: str, given: Mapping[str, Any]) -> None:
    """For a setting whose default must not be acted on when the user meant another value."""
    for misspelt in difflib.get_close_matches(name, given.keys() - RULES.keys()):
        check_one(misspelt, given[misspelt])


def check(given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: check_one(name, value) for name, value in given.items()}
