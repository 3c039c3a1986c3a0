"""The draw as a dbt Python model takes it: settings in, a frame of the engine's own out."""

from pathlib import Path
from typing import Any

from datadiet.dbt_plugin.bridge import BRIDGE
from datadiet.inputs.files import as_list
from python_udfs.dummy import make


def dummy_rows() -> Any:
    workbook = Path(BRIDGE.setting("dummy_workbook")).expanduser()
    rows = make(workbook, as_list(BRIDGE.setting("dummy_keep")), BRIDGE.setting("dummy_seed"))
    return BRIDGE.engine.from_arrow(rows)
