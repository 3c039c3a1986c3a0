"""What the home holds after a run, in a few lines."""

import textwrap
from collections.abc import Iterator

from datadiet.report import labels, privacy, words
from datadiet.report.catalog import Marts, open_marts
from datadiet.report.days import gaps, name_gaps
from datadiet.store.catalog import CATALOG
from datadiet.store.home import home_path

OUTCOMES = {
    "published": "",
    "withheld": "unsafe even with everything redacted",
    "wrong_ip": "from gateways, scripts and ignored networks",
    "not_pageview": "assets, feeds, errors and the like",
    "malformed": "unreadable lines",
    "waiting": "their period is still open",
}
ZONES = [
    "  public/    views by page, source, country and browser: for anyone, by `datadiet publish`",
    "  retained/  the same in full detail, visitors, downloads, errors, crawlers: for your staff",
    "  private/   addresses and identifiers, until they expire",
]
# Advice is worth its line only where this share of the views would gain.
NOTABLE_SHARE = 0.05
WIDTH = 100


def is_new_home() -> bool:
    return not (home_path() / "retained" / CATALOG).exists()


def accounting(marts: Marts) -> Iterator[str]:
    rows = marts.rows("select outcome, sum(request_count) as n from request_accounting group by 1")
    counts = {row["outcome"]: row["n"] for row in rows}
    if total := sum(counts.values()):
        yield f"Requests in {home_path()}: {total:,}"
        for outcome, meaning in OUTCOMES.items():
            if count := counts.get(outcome):
                share = words.percent(count / total)
                yield f"  {outcome:<14}{count:>13,}{share:>8}  {meaning}".rstrip()


def redaction(marts: Marts) -> Iterator[str]:
    lost = {row["field"]: row["share"] for row in privacy.lost_fields(marts)}
    if "page_title" not in lost:
        return
    shares = [
        f"{words.percent(lost[field])} lost their {labels.FIELDS[field].text.lower()}"
        for field in labels.MAIN_FIELDS
        if field in lost
    ]
    yield f"Of people's pageviews, {words.listed(shares)}."
    if lost["page_title"] >= NOTABLE_SHARE:
        yield "To name more pages, set sitemap_path to your sitemap, or list them in public_pages."


def first_advice(marts: Marts) -> Iterator[str]:
    countries = marts.rows("select distinct country from pageviews_by_country_daily")
    if {row["country"] for row in countries} - {"Redacted"} == {"Unknown"}:
        yield "Geography is off. For countries, set geoip_database to a MaxMind-format file."
    yield (
        "A changed setting affects only later days. To start over with other settings, "
        "delete the home's folder and run again on the same logs."
    )


def describe(is_first_run: bool = False) -> str:
    with open_marts() as db:
        marts = Marts(db)
        if not (counted := list(accounting(marts))):
            return f"\n{home_path()} is up to date. It holds no web requests."
        notes = list(redaction(marts))
        if missing := gaps(marts):
            notes.append(f"There are no requests for {name_gaps(missing)}. Are logs missing?")
        if is_first_run:
            notes += first_advice(marts)
    notes.append("`datadiet report` shows it all on one page.")
    wrapped = [textwrap.fill(note, WIDTH) for note in notes]
    return "\n".join(["", *counted, "Its folders hold:", *ZONES, *wrapped])
