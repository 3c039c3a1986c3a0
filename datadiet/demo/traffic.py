"""Access logs of a made-up documentation site: readers, crawlers, scripts and secret links."""

import gzip
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from datadiet.demo import geo
from datadiet.inputs.log_formats import COMBINED

DAYS, READERS, VISITS_A_DAY = 35, 6000, 450
LOG_FORMAT = f'$host {COMBINED} "$x_analytics"'
TOPICS = "install quick-start settings search backup upgrade plugins themes api security".split()  # noqa: SIM905
PAGES = ["/", "/docs/", "/pricing", "/blog/"] + [
    f"/{section}/{topic}" for section in ("docs", "blog", "guides", "faq") for topic in TOPICS
]
CHROME = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{0}.0.0.0"
BROWSERS = [
    f"(Windows NT 10.0; Win64; x64) {CHROME} Safari/537.36",
    "(iPhone; CPU iPhone OS 18_{1} like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
    "Version/18.{1} Mobile/15E148 Safari/604.1",
    f"(Linux; Android 10; K) {CHROME} Mobile Safari/537.36",
    f"(Macintosh; Intel Mac OS X 10_15_7) {CHROME} Safari/537.36",
    "(Windows NT 10.0; Win64; x64; rv:{0}.0) Gecko/20100101 Firefox/{0}.0",
    f"(Windows NT 10.0; Win64; x64) {CHROME} Safari/537.36 Edg/{{0}}.0.0.0",
    "(X11; Linux x86_64; rv:{0}.0) Gecko/20100101 Firefox/{0}.0",
    f"(Linux; Android 14; SM-S91{{1}}B) {CHROME} Mobile Safari/537.36",
    f"(Linux; Android 15; Pixel 9) {CHROME} Mobile Safari/537.36",
]
SITE = "https://docs.example.org"
# From the commonest to the rarest, as are the crawlers and the downloads.
REFERERS = [
    "https://www.google.com/",
    "-",
    "https://github.com/",
    "https://chatgpt.com/",
    "https://duckduckgo.com/",
    "https://forum.example.net/thread/81",
    "https://www.bing.com/",
    "https://www.reddit.com/",
    "https://news.ycombinator.com/",
    "https://www.perplexity.ai/",
]
CRAWLERS = ["Googlebot/2.1", "GPTBot/1.2", "bingbot/2.0", "ClaudeBot/1.0", "AhrefsBot/7.0"]
DOWNLOADS = {"example-2.4.tar.gz": 4_200_000, "manual.pdf": 1_300_000, "example-2.3.zip": 4_000_000}
BROKEN_LINKS = {"/docs/": "/docs/getting-started", "/pricing": "/enterprise"}
FEED_READER = "Feedly/1.0 (+https://feedly.com/poller.html)"
SCRIPT = "Mozilla/5.0 (Windows NT 6.1; rv:60.0) Gecko/20100101 Firefox/60.0"

type Request = tuple[datetime, str]


def popular[T](generator: random.Random, choices: Sequence[T], power: float = 1) -> T:
    return generator.choices(choices, [(n + 1) ** -power for n in range(len(choices))])[0]


@dataclass
class Client:
    ip: str
    agent: str
    keeps_cookies: bool = True
    last_access: date | None = None

    def request(
        self, at: datetime, path: str, referer: str = "-", status: int = 200, size: int = 0
    ) -> Request:
        seen = f"{self.last_access:%d-%b-%Y}" if self.last_access else None
        cookies = f"WMF-Last-Access={seen};WMF-Last-Access-Global={seen}" if seen else "nocookies=1"
        self.last_access = at.date() if self.keeps_cookies else None
        return at, (
            f'docs.example.org {self.ip} - - [{at:%d/%b/%Y:%H:%M:%S} +0000] "GET {path} HTTP/2.0" '
            f'{status} {size or 9000 + 370 * len(path)} "{referer}" "{self.agent}" "{cookies}"\n'
        )


def new_reader(generator: random.Random) -> Client:
    place, host = popular(generator, range(len(geo.PLACES))), generator.randrange(geo.HOSTS)
    ipv6 = f"2001:db8:{place:x}:{host:x}::{generator.randrange(2**16):x}"
    versions = 140 - popular(generator, range(12), 2.5), 6 - popular(generator, range(6), 2)
    agent = "Mozilla/5.0 " + popular(generator, BROWSERS).format(*versions)
    ip = ipv6 if generator.random() < 0.2 else geo.address(place, host)
    return Client(ip, agent, keeps_cookies=generator.random() < 0.95)


def visit(reader: Client, at: datetime, generator: random.Random) -> Iterator[Request]:
    referer = popular(generator, REFERERS, 1.2)
    campaign = "?utm_campaign=newsletter" if referer == "-" and generator.random() < 0.2 else ""
    for number in range(popular(generator, range(1, 12), 1.3)):
        at += timedelta(seconds=generator.randrange(5, 200))
        page = popular(generator, PAGES)
        yield reader.request(at, page if number else page + campaign, referer)
        referer = SITE + page
        if number == 0:
            yield reader.request(at, "/static/site.css", referer)
        if page in BROKEN_LINKS and generator.random() < 0.04:
            yield reader.request(at, BROKEN_LINKS[page], referer, status=404)
    if generator.random() < 0.06:
        name, size = popular(generator, list(DOWNLOADS.items()))
        yield reader.request(at, f"/files/{name}", referer, size=size)
    if generator.random() < 0.02:
        yield reader.request(at, f"/reset/{generator.getrandbits(64):x}?from=mail")


def machines(day: datetime, generator: random.Random) -> Iterator[Request]:
    for number in range(60):
        name = popular(generator, CRAWLERS)
        address = geo.address(3, 256 * CRAWLERS.index(name) + number % 6)
        crawler = Client(address, f"Mozilla/5.0 (compatible; {name})", keeps_cookies=False)
        yield crawler.request(day + timedelta(minutes=20 * number), generator.choice(PAGES))
    for hour in range(24):
        at = day + timedelta(hours=hour)
        yield Client(geo.address(3, 2000), FEED_READER).request(at, "/blog/feed.xml")
        yield Client(geo.address(1, 300 * (hour % 4)), SCRIPT).request(at, PAGES[hour])
    scanner = Client(geo.address(5, 9), new_reader(generator).agent, keeps_cookies=False)
    yield scanner.request(day + timedelta(hours=3), "/")
    yield scanner.request(day + timedelta(hours=3), "/.env", status=404)
    for number in range(40):
        behind_gateway = Client(geo.address(4, 1), new_reader(generator).agent)
        yield behind_gateway.request(day + timedelta(hours=9, minutes=number), PAGES[number % 7])


def requests_of(
    day: datetime, readers: list[Client], generator: random.Random
) -> Iterator[Request]:
    visits = int(VISITS_A_DAY * generator.uniform(0.9, 1.1) * (0.6 if day.weekday() > 4 else 1))
    for reader in generator.sample(readers, visits):
        yield from visit(reader, day + timedelta(hours=generator.triangular(0, 23, 14)), generator)
    yield from machines(day, generator)


def write(folder: Path, end: datetime) -> dict[str, Any]:
    generator = random.Random(1)
    readers = [new_reader(generator) for _ in range(READERS)]
    logs = folder / "logs"
    logs.mkdir(parents=True, exist_ok=True)
    for days_ago in range(DAYS, 0, -1):
        requests = list(requests_of(end - timedelta(days=days_ago), readers, generator))
        text = "".join(line for _, line in sorted(requests, key=lambda request: request[0]))
        (logs / f"access.log.{days_ago}.gz").write_bytes(gzip.compress(text.encode(), 1))
    return {
        "webrequest_path": str(logs),
        "webrequest_format": LOG_FORMAT,
        "geoip_database": str(geo.write(folder / "demo-city.mmdb")),
    }
