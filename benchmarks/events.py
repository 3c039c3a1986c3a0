"""`datadiet run` on nested JSON events, with two hashed fields and all three generalizers."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
from mmdb_writer import MMDBWriter
from netaddr import IPSet

from benchmarks.harness import PROGRAMS, Result, fresh, timed_run
from datadiet.demo.events import AGENTS
from datadiet.store.sql import literal

EVENTS = 5_000_000
DAYS = 2
ALLOWLIST = """\
editattempt:
  __editor__: event.user_id
  dt: keep
  wiki: keep
  meta: {domain: keep}
  http:
    client_ip: country
    request_headers: {user-agent: os_family}
  event:
    action: keep
    timing: keep
    tags: keep
    session_token: hash
    user_id: hash
    user_editcount: edit_count_bucket
"""
# Sessions have about four events and users about twenty-five.
QUERY = """
select
    strftime($start + to_seconds(n * $seconds // $events), '%Y-%m-%dT%H:%M:%SZ') as dt,
    'wiki' || n % 300 as wiki,
    {id: md5(n::text), domain: 'w' || n % 300 || '.example.org', stream: 'editattempt'} as meta,
    {
        client_ip: concat_ws('.', 11 + person % 100, person // 100 % 250, person // 25000, 7),
        request_headers: {'user-agent': $agents[1 + person % 3] || ' Build/' || person % 1000}
    } as http,
    {
        action: ['init', 'ready', 'saveAttempt', 'saveSuccess'][1 + n % 4],
        timing: hash(n) % 5000,
        tags: ['visual', 'mobile'][:n % 3],
        session_token: md5('session' || n // 4),
        user_id: 'user-' || person,
        user_editcount: person % 7 * (person % 401),
        page_title: 'Page_' || hash(n) % 100000
    } as event
from (select range as n, (hash(n // 4) % ($events // 25))::int as person from range($events))
"""


def write_events(folder: Path, events: int) -> dict[str, str]:
    (folder / "events/editattempt").mkdir(parents=True)
    start = datetime.now(UTC).replace(tzinfo=None) - timedelta(days=DAYS + 2)
    file = literal(folder / "events/editattempt/events.jsonl")
    values = {"start": start, "seconds": DAYS * 86_400, "events": events, "agents": list(AGENTS)}
    with duckdb.connect() as db:
        db.execute("set enable_progress_bar = false")
        db.execute(f"copy ({QUERY}) to {file} (format json)", values)
    (folder / "allowlist.yaml").write_text(ALLOWLIST)
    geo = MMDBWriter()
    for octet in range(11, 111):
        geo.insert_network(IPSet([f"{octet}.0.0.0/8"]), {"country": f"Country {octet}"})
    geo.to_db_file(str(folder / "geo.mmdb"))
    return {
        "events_path": str(folder / "events"),
        "allowlist_path": str(folder / "allowlist.yaml"),
        "geoip_database": str(folder / "geo.mmdb"),
    }


def measure(work: Path, events: int = EVENTS) -> Iterator[Result]:
    settings = write_events(fresh(work / "events"), events)
    home = work / "events-home"
    for program in PROGRAMS:
        cost = timed_run(program, settings, fresh(home))
        name = f"{events:,} nested JSON events with two hashed fields, `{program}`"
        yield Result(name, cost, note=f"{events / cost.seconds:,.0f} events a second")
        gate = timed_run(program, settings, home, "test")
        yield Result(f"The gate on those events, `{program}`", gate)
