"""What the site consists of. Its rows come from the public catalog alone, and no page has the time
of writing, so that the same rows give the same files."""

import calendar
from collections.abc import Mapping
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from datadiet.publish import datasets, dumps, package
from datadiet.publish.edition import Edition
from datadiet.report import audience, markup
from datadiet.report.audience import BROWSERS
from datadiet.report.catalog import Marts
from datadiet.report.days import Days, between


class Month(NamedTuple):
    name: str
    days: Days

    @property
    def title(self) -> str:
        return f"{self.days.first:%B %Y}"


def month_of(name: str) -> Month:
    first = date.fromisoformat(f"{name}-01")
    last = first.replace(day=calendar.monthrange(first.year, first.month)[1])
    return Month(name, Days(first, last))


def publish(
    edition: Edition,
    marts: Marts,
    models: Mapping[str, Any],
    settings: Mapping[str, Any],
    period: str,
) -> None:
    tables = datasets.add(edition, marts, models)
    has_dumps = settings["site"] == "wikimedia" and period == "hour"
    hourly = dumps.add(edition, marts) if has_dumps else []
    name = audience.site_name(marts)
    title = f"Traffic of {name}" if name else "Site traffic"
    edition.add_text(package.PATH, package.describe(title, tables))

    published = audience.published_days(marts)
    # Whether such a day had no logs or only a lone reader is not for the public to know.
    gaps = between({row["day"] for row in marts.rows(f"select distinct day from {BROWSERS}")})
    names = {file.month for table in tables for file in table.files} - {datasets.UNDATED}
    months = [month_of(name) for name in sorted(names)]

    def figures(days: Days | None) -> dict[str, Any] | None:
        shown = published and days and published.overlap(days)
        if not shown:
            return None
        empty = list(filter(None, map(shown.overlap, gaps)))
        return audience.read(marts, shown, period == "day") | {
            "gaps": empty,
            "day_count": len(shown) - sum(map(len, empty)),
        }

    render = partial(markup.render, site_title=title, tables=tables, months=months)
    views = {}
    for month in months:
        found = figures(month.days)
        views[month.name] = found["views"] if found else 0
        page = render("site/month.html", month=month, figures=found, dumps=hourly)
        edition.add_text(f"{month.name}.html", page)
    noise = next(iter(marts.rows("from reader_noise_daily order by day desc limit 1")), None)
    edition.add_text(
        "privacy.html", render("site/privacy.html", settings=settings, period=period, noise=noise)
    )
    edition.add_text("data.html", render("site/data.html", has_dumps=bool(hourly)))
    edition.add_text(
        "index.html", render("site/index.html", figures=figures(published), views=views)
    )
    edition.commit({package.PATH: package.describe(title, tables, without=edition.changed)})
