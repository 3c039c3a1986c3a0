"""The logic of the Python models that describe requests and events. Frames are the engine's own."""

from functools import partial
from pathlib import Path
from typing import Any

from datadiet.dbt_plugin.bridge import BRIDGE
from datadiet.events.sanitization import Sanitization
from datadiet.store.models import Model
from python_udfs.functions import places, user_agents


def declared(name: str) -> Model:
    return BRIDGE.current_run().models[name]


def parse_user_agents(requests: Any, wikimedia_bot_words: Any) -> Any:
    bot_words = None
    if BRIDGE.setting("site") == "wikimedia":
        words = BRIDGE.engine.to_arrow(wikimedia_bot_words).to_pylist()
        bot_words = user_agents.bot_word_pattern(words)
    describe = partial(user_agents.describe_agents, bot_words=bot_words)
    agents = requests.filter("not is_refined and user_agent is not null").select("user_agent")
    return BRIDGE.engine.map_batches(
        agents.distinct(), describe, declared("int_user_agents").schema
    )


def locate_clients(requests: Any) -> Any:
    database = BRIDGE.setting("geoip_database")
    column = "ip" if database else "cdn_country_code"
    pages = requests.filter(
        f"request_kind in ('pageview', 'redirect') and not is_refined and {column} is not null"
    )
    describe = partial(
        places.describe_places, database=database and Path(database).expanduser().resolve()
    )
    values = pages.select(column).distinct()
    return BRIDGE.engine.map_batches(values, describe, declared("int_locations").schema)


def sanitize_events(buckets: Any) -> Any:
    engine, sanitization = BRIDGE.engine, BRIDGE.current_run().builds["events_sanitized"]
    assert isinstance(sanitization, Sanitization)
    return engine.from_arrow(sanitization.stage_tables(engine.to_arrow(buckets)))
