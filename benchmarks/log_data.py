"""Made-up logs in every format, a real one repeated, and a database of a million networks."""

import random
from pathlib import Path

import duckdb
from mmdb_writer import MMDBWriter, SearchTreeLeaf, SearchTreeNode

from datadiet.demo import geo
from datadiet.demo.traffic import BROWSERS
from datadiet.store.sql import literal

NETWORK_BITS, CITIES = 20, 50_000

# A reader makes 20 requests on average. Agents, cities and pages are skewed towards a few.
REQUESTS = """
    with drawn as (
        select range as n, hash(range, 1) % ($lines // 20) as reader, hash(range, 2) % 100 as kind
        from range($lines)
    ),
    placed as (
        select *,
            (11 + hash(reader, 3) % 100) * 16777216 + hash(reader, 4) % 16777216 as address,
            ($agents)[1 + floor(pow(hash(reader, 5) % 100000 / 1e5, 6) * len($agents))::int]
                as agent,
            floor(pow(hash(n, 6) % 1000000 / 1e6, 4) * 200000)::int as page
        from drawn
    )
    select
        n,
        timestamp '2026-11-25' + to_seconds(n * $seconds // $lines) as at_time,
        concat_ws('.', address >> 24, address >> 16 & 255, address >> 8 & 255, address & 255) as ip,
        agent,
        if(kind < $pageview_percent, '/wiki/Article_' || page, '/img/' || page || '.png') as path,
        if(kind < $pageview_percent, 'text/html; charset=UTF-8', 'image/png') as content_type,
        'https://en.wikipedia.org/wiki/Article_' || page // 2 as referer
    from placed
"""
COMMON = """format('{} - - [{} +0000] "GET {} HTTP/1.1" 200 {}',
    ip, strftime(at_time, '%d/%b/%Y:%H:%M:%S'), path, n % 50000)"""
COMBINED = f"""{COMMON} || format(' "{{}}" "{{}}"', referer, agent)"""
LINES = {
    "common": COMMON,
    "combined": COMBINED,
    "vhost_combined": f"'example.org:443 ' || {COMBINED}",
    "caddy": """to_json({
        level: 'info', ts: epoch(at_time) + n % 1000 / 1000, logger: 'http.log.access',
        request: {remote_ip: ip, client_ip: ip, proto: 'HTTP/2.0', method: 'GET', uri: path,
            host: 'example.org', headers: {'User-Agent': [agent], 'Referer': [referer]}},
        size: n % 50000, status: 200, resp_headers: {'Content-Type': [content_type]}})""",
    "cloudflare": """to_json({
        ClientIP: ip, ClientRequestHost: 'example.org', ClientRequestMethod: 'GET',
        ClientRequestURI: path, ClientRequestReferer: referer, ClientRequestUserAgent: agent,
        EdgeStartTimestamp: strftime(at_time, '%Y-%m-%dT%H:%M:%SZ'), EdgeResponseStatus: 200,
        EdgeResponseBytes: n % 50000, EdgeResponseContentType: content_type, RayID: hex(n)})""",
    "alb": """format(
        'https {}.{:06}Z app/site/1 {}:4000 10.0.0.1:80 0.001 0.002 0.000 200 200 100 {} '
        || '"GET https://example.org:443{} HTTP/1.1" "{}" TLS_AES_128_GCM_SHA256 TLSv1.3',
        strftime(at_time, '%Y-%m-%dT%H:%M:%S'), n % 1000000, ip, n % 50000, path, agent)""",
    "wikimedia_json": """to_json({
        hostname: 'cp' || n % 8, sequence: n // 8, dt: strftime(at_time, '%Y-%m-%dT%H:%M:%SZ'),
        time_firstbyte: 0.0002, ip: ip, cache_status: 'hit-front', http_status: '200',
        response_size: n % 50000, http_method: 'GET', uri_host: 'en.wikipedia.org', uri_path: path,
        uri_query: '', content_type: content_type, referer: referer, user_agent: agent,
        accept_language: 'en-US,en;q=0.9', range: '-', x_cache: 'cp1 hit/9', accept: '*/*',
        x_analytics: 'ns=0;WMF-Last-Access=' || if(n % 7 = 0, '24', '25')
            || '-Nov-2026;https=1'})""",
}


def agents() -> list[str]:
    generator = random.Random(1)
    return [
        "Mozilla/5.0 " + generator.choice(BROWSERS).format(140 - n // 300, n % 7) + f" Build/{n}"
        for n in range(20_000)
    ]


def write_log(path: Path, name: str, lines: int, pageview_percent: int, seconds: int) -> Path:
    if not path.exists():
        values = {
            "lines": lines,
            "agents": agents(),
            "pageview_percent": pageview_percent,
            "seconds": seconds,
        }
        duckdb.execute(
            f"copy (select {LINES[name]} from ({REQUESTS})) to {literal(path)} "
            "(format csv, header false, quote '', delimiter '\t')",
            values,
        )
    return path


def repeat_log(path: Path, real: Path, lines: int) -> Path:
    """Each repeat has other IPv4 addresses. Those that shared a /24 still do."""
    if not path.exists():
        found = [line.split(" ", 1) for line in real.read_text(errors="replace").splitlines()]
        rows = [(*client.rpartition(".")[::2], rest) for client, rest in found]
        generator, networks = random.Random(1), sorted({network for network, _, _ in rows})
        with path.open("w") as log:
            for start in range(0, lines, len(rows)):
                moved = {
                    old: "{}.{}.{}".format(generator.randint(11, 99), *generator.randbytes(2))
                    for old in networks
                }
                log.writelines(f"{moved[a]}.{b} {rest}\n" for a, b, rest in rows[: lines - start])
    return path


def write_city_database(path: Path) -> Path:
    """Every IPv4 /20 is a network of its own. The tree is built whole, as inserting is slow."""
    generator = random.Random(1)
    cities = [
        SearchTreeLeaf(
            geo.record(
                f"Continent {n % 200 % 6}",
                f"Country {n % 200}",
                f"C{n % 200}",
                f"Region {n % 2000}",
                f"City {n}",
            )
        )
        for n in range(CITIES)
    ]

    def tree(depth: int) -> SearchTreeNode | SearchTreeLeaf:
        if depth == NETWORK_BITS:
            return cities[int(CITIES * generator.random() ** 5)]
        return SearchTreeNode(tree(depth + 1), tree(depth + 1))

    if not path.exists():
        writer = MMDBWriter(ip_version=4, database_type="GeoIP2-City")
        writer.tree = SearchTreeNode(tree(1), tree(1))
        writer.to_db_file(str(path))
    return path
