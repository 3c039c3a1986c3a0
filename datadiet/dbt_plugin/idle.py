"""Tell, without starting dbt, that a run would do nothing: the project, the settings, the inputs
and the home are as a whole run left them, and no further period has closed since."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from datadiet.dbt_plugin import cache, upkeep
from datadiet.inputs.files import PATH_SETTINGS, Ledger, list_files
from datadiet.store import files, periods
from datadiet.store.home import Home
from datadiet.store.jobs import digest
from datadiet.store.run import Run
from python_udfs.errors import DietError

RECORD = "_idle.json"
SETTINGS_THAT_NAME_FILES = ("allowlist_path", "geoip_database")


def request_key(project: Path, given: Mapping[str, Any]) -> str | None:
    version = cache.project_digest(project)
    return version and digest(version, given, Path.cwd())


def state_key(home: Home, settings: Mapping[str, Any]) -> str:
    """It changes with any rows or catalog, and whenever a period closes."""
    named = [Path(settings[n]).expanduser() for n in SETTINGS_THAT_NAME_FILES if settings[n]]
    paths = sorted([*home.path.glob("*/*.duckdb"), *home.path.glob("*/[!_]*/**/*.parquet"), *named])
    closed_by = datetime.now(UTC) - timedelta(hours=settings["release_delay_hours"])
    period = periods.enclosing(periods.name(closed_by), settings["release_period"])
    return digest(period, [(p, s.st_size, s.st_mtime_ns) for p in paths for s in [p.stat()]])


def remember(run: Run, project: Path, given: Mapping[str, Any]) -> None:
    """A model without periods is rebuilt in each run, so a run that built one is never the last."""
    record, settings = run.home.private / RECORD, run.planner.settings
    is_whole = run.finished >= {model.name for model in run.stored} and not run.problems
    is_rebuilt = any(b.model.owner.loads == [] for b in run.builds.values())
    is_same_hour = periods.name(run.planner.now) == periods.name(datetime.now(UTC))
    is_exact = float(settings["release_delay_hours"]).is_integer()
    if is_whole and is_same_hour and is_exact and not is_rebuilt and not run.planner.held_back:
        kept = (*PATH_SETTINGS, *SETTINGS_THAT_NAME_FILES, "release_delay_hours", "release_period")
        keys = {"request": request_key(project, given), "state": state_key(run.home, settings)}
        files.write_json(record, keys | {"settings": {name: settings[name] for name in kept}})
    else:
        files.remove(record)


def has_nothing_to_do(project: Path, given: Mapping[str, Any], say: Callable[[str], None]) -> bool:
    """It expires what is due on the way. Whatever is wrong is left for the whole run to say."""
    home = Home()
    with suppress(DietError, OSError, KeyError):
        record = files.read_json(home.private / RECORD)
        if record["request"] and record["request"] == request_key(project, given):
            home.lock(create=False)
            try:
                upkeep.expire(home, given, {}, say)
                settings, problems, ledger = record["settings"], list[str](), Ledger(home)
                return (
                    record["state"] == state_key(home, settings)
                    and all(
                        ledger.has_read(file)
                        for name in PATH_SETTINGS
                        for file in list_files(name, settings[name], problems)
                    )
                    and not problems
                )
            finally:
                home.close()
    return False
