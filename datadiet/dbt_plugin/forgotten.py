"""The gate's look for what was forgotten."""

from datadiet.dbt_plugin.bridge import BRIDGE
from datadiet.store import sightings


def offences() -> list[str]:
    """Under `dbt build` the files are on the move, and each new row is kept clear as it is made."""
    run = BRIDGE.run
    return sightings.offences(run.home) if run and not run.writes else []
