"""Put the gate's result, the study and the marts on one page that needs nothing else."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

import jinja2

from datadiet.report import charts, labels, marts, words
from datadiet.report.engines import locked_home
from datadiet.report.scope import Scope
from datadiet.report.study import Study
from datadiet.store import periods
from datadiet.store.home import Home

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {"number": words.number, "percent": words.percent, "counted": words.counted}
TEMPLATES.globals |= {"charts": charts, "labels": labels, "words": words}


def oldest_private_day(home: Home) -> datetime | None:
    tables = (table for table in home.tables("private") if table.folder.name.startswith("stg_"))
    parts = (part for table in tables for part in table.parts if periods.is_dated(part.period))
    return min((periods.start(part.period) for part in parts), default=None)


def render(scope: Scope, verdicts: Mapping[str, str | None], study: Study | None) -> str:
    # A message of the engine could quote a value, so only a count of offenders is repeated.
    failed = {
        name: why if re.fullmatch(r"\d+ offenders", why) else "could not run"
        for name, why in verdicts.items()
        if why
    }
    # Once the gate has failed, a title or a place in `public/` may be personal.
    zones = ("retained",) if failed else ("retained", "public")
    with locked_home() as home:
        figures, oldest = marts.read(home, scope, zones), oldest_private_day(home)
    return TEMPLATES.get_template("page.html").render(
        figures,
        scope=scope,
        settings=scope.settings,
        checks=sorted(verdicts),
        failed=failed,
        study=study,
        period=home.state["release_period"],
        oldest_private_day=oldest,
        now=datetime.now(UTC),
    )
