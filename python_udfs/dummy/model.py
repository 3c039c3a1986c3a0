"""The draw as a dbt Python model takes it: settings in, a frame of the engine's own out."""

from pathlib import Path
from typing import Any

from python_udfs.bridge import BRIDGE
from python_udfs.dummy import make
from python_udfs.storage.inputs import as_list


def dummy_rows() -> Any:
    workbook = Path(BRIDGE.setting("dummy_workbook")).expanduser()
    rows = make(workbook, as_list(BRIDGE.setting("dummy_keep")), BRIDGE.setting("dummy_seed"))
    BRIDGE.current_run().planner.table("dummy_dataset").declare(rows.schema)
    return BRIDGE.engine.from_arrow(rows)
