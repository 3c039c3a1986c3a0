"""For the test `retained_events_equal_their_accounting`."""

from datadiet.dbt_plugin.bridge import BRIDGE
from datadiet.events import gate


def miscounts() -> list[str]:
    return gate.miscounts(BRIDGE.run.home) if BRIDGE.run else []
