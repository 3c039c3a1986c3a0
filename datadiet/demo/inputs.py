"""All the demo's inputs together."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from datadiet.demo import events, traffic, visits, workbook


def write_all(folder: Path) -> dict[str, Any]:
    """Write inputs for days that have all closed, and return the settings that read them."""
    end = (datetime.now(UTC) - timedelta(hours=2)).replace(
        hour=0, minute=0, second=0, microsecond=0
    )
    folder.mkdir(parents=True, exist_ok=True)
    workbook.write(folder / "sales.xlsx")
    settings = {
        "dummy_workbook": str(folder / "sales.xlsx"),
        "dummy_keep": workbook.KEEP,
        "dummy_seed": 1,
    }
    for area in (traffic, events, visits):
        settings |= area.write(folder, end)
    return settings
