"""Which crawler a user agent is, by two maintained lists.

crawler-user-agents has names and categories, and crawlerdetect knows more agents. Their patterns
run in ua-parser's matcher, which is over a hundred times as fast as their own.
"""

import functools
import re
from typing import NamedTuple

import crawleruseragents
from crawlerdetect.crawlerdetect import get_compiled_exclusions_regex
from crawlerdetect.providers import crawlers
from ua_parser_rs import DeviceExtractor

# Engines that index only what is linked in public, by the names that the list has for their
# crawlers. A fetch that a reader sets off, such as a preview or a translation, is not among them.
SEARCH_ENGINES = {
    "Googlebot": "Google",
    "Googlebot-Mobile": "Google",
    "bingbot": "Bing",
    "msnbot": "Bing",
    "Slurp": "Yahoo",
    "yandex.com/bots": "Yandex",
    "Baiduspider": "Baidu",
    "DuckDuckBot": "DuckDuckGo",
    "Applebot": "Apple",
    "SeznamBot": "Seznam",
    "Yeti": "Naver",
    "Sogou": "Sogou",
    "PetalBot": "Petal",
    "MojeekBot": "Mojeek",
    "Qwantify": "Qwant",
    "Qwantbot": "Qwant",
    "exabot": "Exalead",
    "coccoc": "Coc Coc",
    "Mail.RU_Bot": "VK",
}
# What turns a pattern of the list into a name, in this order.
PLAIN_NAME = (
    (r"\[\\s\\S\]\*|\\d[.\\d+]*", " "),
    (r"\[(\w)(\w)\]", lambda letters: max(letters[1], letters[2], key=str.isupper)),
    (r"\([^()]*[$^][^()]*\)|[$^]", ""),
    (r"\((\w+)\|\w+\)", r"\1"),
    (r"\|.*| \\\(.*|\\", ""),
)
UNESCAPED_CAPITALS = re.compile(r"(?<!\\)[A-Z]+|(?<=\\\\)[A-Z]+")


class Crawler(NamedTuple):
    crawler: str
    category: str
    search_engine: str | None = None


UNNAMED = Crawler("Other", "other")


def name_of(pattern: str) -> str:
    for old, new in PLAIN_NAME:
        pattern = re.sub(old, new, pattern)
    return " ".join(pattern.split()).strip("/-;: ")


@functools.cache
def named_patterns() -> DeviceExtractor:
    """The first match wins, so libraries come last: many a crawler also names the one it uses."""
    listed = crawleruseragents.CRAWLER_USER_AGENTS_DATA
    ordered = sorted(enumerate(listed), key=lambda entry: "http-library" in entry[1]["tags"])
    return DeviceExtractor((e["pattern"], None, str(number), None, None) for number, e in ordered)


@functools.cache
def further_patterns() -> tuple[DeviceExtractor, re.Pattern[str]]:
    """In lower case, which compiles far faster than ignoring case. The fast matcher cannot look
    ahead or behind, so Python takes the few patterns that do."""
    patterns = [UNESCAPED_CAPITALS.sub(lambda found: found[0].lower(), p) for p in crawlers.data]
    looking = [pattern for pattern in patterns if re.search(r"\(\?<?[!=]", pattern)]
    plain = ((p, None, str(n), None, None) for n, p in enumerate(patterns) if p not in looking)
    return DeviceExtractor(plain), re.compile("|".join(looking))


def named_crawler(user_agent: str) -> Crawler | None:
    if not (found := named_patterns().extract(user_agent)):
        return None
    entry = crawleruseragents.CRAWLER_USER_AGENTS_DATA[int(found.family)]
    name, tags = name_of(entry["pattern"]), entry["tags"]
    category = "ai-crawler" if "ai-crawler" in tags else next(iter(tags), UNNAMED.category)
    return Crawler(name, category, SEARCH_ENGINES.get(name))


def further_crawler(user_agent: str) -> Crawler | None:
    """Named only where the pattern is a plain name."""
    plain, looking = further_patterns()
    unusual = get_compiled_exclusions_regex().sub("", user_agent).strip().lower()
    unusual = unusual.replace("libwww-fm", "")  # The browser Lynx, not the Perl library.
    if not (found := plain.extract(unusual)):
        return UNNAMED if looking.search(unusual) else None
    name = name_of(crawlers.data[int(found.family)])
    return UNNAMED._replace(crawler=name) if re.fullmatch(r"[\w .-]+", name) else UNNAMED
