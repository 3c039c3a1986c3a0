"""User agents to operating system, browser and device, by ua-parser."""

import functools
import re
from collections.abc import Callable, Iterable, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from python_udfs.functions.distinct import map_distinct

LONGEST_PARSED = 400
FIELDS = (
    "os_family",
    "os_major",
    "os_minor",
    "browser_family",
    "browser_major",
    "device_family",
    "app_version",
)
PARSED = pa.struct([(name, pa.string()) for name in FIELDS])
APP_VERSION = re.compile(r"WikipediaApp/(\S+)")
EMAIL_IN_FIRST_WORD = r"^\S+@\S+\.[a-z]{2,}"


@functools.cache
def parser() -> Callable:
    import ua_parser  # Compiling its patterns takes a moment, which runs without agents skip.

    return ua_parser.parse


def parse(user_agent: str) -> tuple[str, ...]:
    app = APP_VERSION.match(user_agent)
    values: list[str | None] = [None] * 6
    if len(user_agent) <= LONGEST_PARSED:
        found = parser()(user_agent).with_defaults()
        os, browser = found.os, found.user_agent
        values = [os.family, os.major, os.minor, browser.family, browser.major, found.device.family]
    # A client may call itself anything, also what marks a hidden value or parts packed fields.
    named = (value or "-" for value in [*values, app and app[1]])
    return tuple("Other" if value == "Redacted" or "\x1f" in value else value for value in named)


def spider_pattern(bot_words: Iterable[Mapping[str, str]]) -> str:
    anchors = {"anywhere": "", "start": "^"}
    words = (anchors[row["found_at"]] + re.escape(row["word"]) for row in bot_words)
    return "|".join([*words, EMAIL_IN_FIRST_WORD])


def describe_agents(batch: pa.RecordBatch, spiders: str) -> pa.RecordBatch:
    """Add the parsed fields, and `is_spider` for agents that match `spiders` or parse as one."""
    agents = batch["user_agent"]
    parsed = map_distinct(agents, parse, PARSED)
    for name, values in zip(FIELDS, parsed.flatten(), strict=True):
        batch = batch.append_column(name, values)
    named = pc.match_substring_regex(agents, spiders, ignore_case=True)
    return batch.append_column(
        "is_spider", pc.or_(named, pc.equal(batch["device_family"], "Spider"))
    )
