"""What a user agent says: its software, by ua-parser, and whether it is a spider."""

import json
import re
from collections.abc import Iterable, Mapping

import pyarrow as pa

from python_udfs.functions import crawlers
from python_udfs.functions.distinct import map_distinct

LONGEST_PARSED = 400
LONGEST_SEARCHED = 2000
DESCRIPTION = pa.struct(
    [
        ("software_json", pa.string()),
        ("is_spider", pa.bool_()),
        *((name, pa.string()) for name in crawlers.Crawler._fields),
    ]
)
APP_VERSION = re.compile(r"WikipediaApp/(\S+)")
EMAIL_IN_FIRST_WORD = r"^[^\s@]+@\S+\.[a-z]{2,}"
# Browsers, phones and apps that may name no system that ua-parser knows.
BROWSER_OR_APP = re.compile(
    r"^(Mozilla/\d\.\d+ \([^)]+\).*(Gecko|WebKit)|Opera|Lynx|E?Links|w3m|Dillo|NetSurf)"
    r"|\b(iOS|iPhone|iPad|Android|MIDP|WAP)\b"
)
CONTACT_URL = re.compile(r"\+ ?https?://")

type Software = dict[str, str | None]


def parse(user_agent: str) -> Software:
    """The fields of the pack `software`, by name. One that is left out or None reads `-`."""
    import ua_parser  # It takes a moment, which runs without agents skip.

    app = APP_VERSION.match(user_agent)
    software: Software = {"app_version": app and app[1]}
    if len(user_agent) <= LONGEST_PARSED:
        found = ua_parser.parse(user_agent).with_defaults()
        software |= {
            "os_family": found.os.family,
            "os_major": found.os.major,
            "os_minor": found.os.minor,
            "browser_family": found.user_agent.family,
            "browser_major": found.user_agent.major,
            "device_family": found.device.family,
        }
    # A client may call itself anything, also what marks a hidden value or parts packed fields.
    return {
        field: "Other" if value == "Redacted" or "\x1f" in value else value
        for field, value in software.items()
        if value
    }


def bot_word_pattern(bot_words: Iterable[Mapping[str, str]]) -> re.Pattern[str]:
    anchors = {"anywhere": "", "start": "^"}
    words = (anchors[row["found_at"]] + re.escape(row["word"]) for row in bot_words)
    return re.compile("|".join([*words, EMAIL_IN_FIRST_WORD, "^-$"]), re.IGNORECASE)


def looks_like_a_browser_or_app(user_agent: str, software: Software) -> bool:
    names_a_system = software.get("os_family", "Other") != "Other"
    is_like_one = names_a_system or BROWSER_OR_APP.search(user_agent)
    return bool(is_like_one) and not CONTACT_URL.search(user_agent)


def describe(user_agent: str, bot_words: re.Pattern[str] | None) -> tuple[object, ...]:
    """With `bot_words`, those say what a spider is, and the lists only name it."""
    software, searched = parse(user_agent), user_agent[:LONGEST_SEARCHED]
    crawler = crawlers.named_crawler(searched) or crawlers.further_crawler(searched)
    is_spider = software.get("device_family") == "Spider" or bool(
        bot_words.search(searched)
        if bot_words
        else crawler or not looks_like_a_browser_or_app(searched, software)
    )
    names = (crawler or crawlers.UNNAMED) if is_spider else (None, None, None)
    return json.dumps(software), is_spider, *names


def describe_agents(batch: pa.RecordBatch, bot_words: re.Pattern[str] | None) -> pa.RecordBatch:
    described = map_distinct(batch["user_agent"], lambda a: describe(a, bot_words), DESCRIPTION)
    for field, values in zip(DESCRIPTION, described.flatten(), strict=True):
        batch = batch.append_column(field, values)
    return batch
