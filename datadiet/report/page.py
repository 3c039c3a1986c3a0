"""Put the marts, the gate's result and the study on one page that needs nothing else."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from datadiet.report import areas, audience, markup, overview, privacy
from datadiet.report.catalog import Marts, open_marts
from datadiet.report.days import Days, gaps
from datadiet.report.engines import locked_home
from datadiet.report.scope import Scope
from datadiet.report.study import Study
from datadiet.store.catalog import read_table
from datadiet.store.home import home_path


def oldest_private_day(marts: Marts) -> datetime | None:
    tables = (home_path() / "private").glob("stg_*/")
    starts = (marts.value(f"select min(period_start) from {read_table(table)}") for table in tables)
    return min(filter(None, starts), default=None)


def read(marts: Marts, scope: Scope, period: str, time_zone: str) -> dict[str, Any]:
    """The figures that can hold a visitor's text."""
    asked = Days(*scope.days)
    chosen = overview.spans(marts, asked, datetime.now(UTC).date())
    return {
        "site_name": audience.site_name(marts),
        "spans": chosen and overview.read(marts, chosen, period == "day", time_zone),
        **{
            area.__name__: area(marts, asked)
            for area in (areas.devices, areas.edits, areas.quality)
        },
    }


def render(
    scope: Scope, verdicts: Mapping[str, str | None], study: Study | None, time_zone: str
) -> str:
    # A message of the engine could quote a value, so only a count of offenders is repeated.
    failed = {
        name: why if re.fullmatch(r"\d+ offenders", why) else "could not run"
        for name, why in verdicts.items()
        if why
    }
    asked = Days(*scope.days)
    with locked_home() as home, open_marts() as db:
        marts, period = Marts(db), home.state["release_period"]
        return markup.render(
            "report.html",
            # Once the gate has failed, a title or a place in the marts may be personal.
            figures=None if failed else read(marts, scope, period, time_zone),
            requests=privacy.requests(marts, asked),
            losses=privacy.losses(marts, asked),
            gaps=gaps(marts, asked),
            oldest_private_day=oldest_private_day(marts),
            scope=scope,
            settings=scope.settings,
            checks=sorted(verdicts),
            failed=failed,
            study=study,
            period=period,
            time_zone=time_zone,
            now=datetime.now(UTC).replace(tzinfo=None),
        )
