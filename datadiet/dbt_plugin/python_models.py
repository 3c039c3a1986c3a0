"""The logic of the Python models that describe requests and events. Frames are the engine's own."""

from functools import partial
from pathlib import Path
from typing import Any

from datadiet.dbt_plugin.bridge import BRIDGE
from datadiet.store.models import Model
from python_udfs.functions import geography, user_agents


def distinct_values(requests: Any, column: str, wanted: bool = True) -> Any:
    described = f"request_kind in ('pageview', 'redirect') and not is_refined and {wanted}"
    rows = requests.filter(f"{described} and {column} is not null")
    return rows.select("period_start", "batch", column).distinct()


def declared(name: str) -> Model:
    return BRIDGE.current_run().models[name]


def parse_user_agents(requests: Any, bot_words: Any) -> Any:
    spiders = user_agents.spider_pattern(BRIDGE.engine.to_arrow(bot_words).to_pylist())
    describe = partial(user_agents.describe_agents, spiders=spiders)
    agents = distinct_values(requests, "user_agent")
    return BRIDGE.engine.map_batches(agents, describe, declared("int_user_agents").schema)


def locate_ips(requests: Any) -> Any:
    database = BRIDGE.setting("geoip_database")
    describe = partial(
        geography.describe_ips, database=database and Path(database).expanduser().resolve()
    )
    ips = distinct_values(requests, "ip", wanted=bool(database))
    return BRIDGE.engine.map_batches(ips, describe, declared("int_locations").schema)


def sanitize_events(buckets: Any) -> Any:
    engine, sanitization = BRIDGE.engine, BRIDGE.current_run().turns["events_sanitized"]
    return engine.from_arrow(sanitization.stage_tables(engine.to_arrow(buckets)))
