"""Give a second chance to periods whose private rows went before anything lasting was made.

That happens after a restore without `private/`, to old input whose first run stopped, and to an
open period after an outage. Otherwise an expired period stays sealed, or it would never stay away.
"""

from collections.abc import Mapping

from datadiet.inputs.files import Ledger
from datadiet.store import periods
from datadiet.store.home import Home
from datadiet.store.models import Model


def undo_unpublished(home: Home, models: Mapping[str, Model]) -> None:
    """Forget the releases of a stopped run that expired before any public mart had them."""
    for release in (model for model in models.values() if model.storage == "release"):
        table = home.table(release.zone, release.name)
        marts = [
            (model.zone, home.table(model.zone, model.name))
            for model in models.values()
            if model.zone != "private"
            and release.name in (model.meta.get("follows"), *model.meta.get("watches", []))
        ]
        published = {part.period for zone, mart in marts if zone == "public" for part in mart.parts}
        seen = home.seen(table)
        for period in home.sealed(table) - published:
            if seen[period] > home.state["finished_batch"]:
                for _, mart in marts:
                    mart.drop_period(period, home.stage)
                del seen[period]


def reopen_unsettled(home: Home, models: Mapping[str, Model], last_day: str) -> None:
    """Let a period be loaded again, unless a whole run has had its chance at it."""
    for model in (model for model in models.values() if "settled_by" in model.meta):
        rows, settler = home.table(model.zone, model.name), models[model.meta["settled_by"]]
        settled, seen = home.table(settler.zone, settler.name).latest(), home.seen(rows)
        before = home.state["reopened"].get(model.name, [])
        lost = [
            period
            for period in sorted(filter(periods.is_dated, home.sealed(rows) - settled.keys()))
            if period in before
            or period[:10] > last_day
            or period[:10] >= home.state["first_open_day"]
            or seen[period] > home.state["finished_batch"]
        ]
        if set(lost) - set(before):
            Ledger(home).update(files={})
        home.state["reopened"][model.name] = lost
