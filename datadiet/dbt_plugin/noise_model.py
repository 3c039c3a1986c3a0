"""The logic of the Python model that adds noise. Only that model needs the extra `dp`."""

from functools import partial
from typing import Any

from datadiet.dbt_plugin.bridge import BRIDGE
from python_udfs import noise


def draw_noise(cells: Any) -> Any:
    models = BRIDGE.current_run().models
    schema = models["int_noisy_readers"].schema
    add_noise = partial(
        noise.add_noise,
        rho=float(BRIDGE.setting("dp_rho")),
        changed_counts=models["int_counted_readers"].meta["pages_per_address"],
        schema=schema,
    )
    return BRIDGE.engine.map_batches(cells, add_noise, schema)
