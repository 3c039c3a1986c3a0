"""Wikimedia's hourly dumps, `pageviews-*.gz` and `projectviews-*`, of people's views."""

from datetime import timedelta
from functools import partial
from pathlib import Path

from datadiet.publish.datasets import ROWS_DIGEST, File, source_of
from datadiet.publish.edition import Edition
from datadiet.report.catalog import Marts
from datadiet.store.sql import literal

FAMILY_SUFFIXES = {
    "wikipedia": "",
    "wikibooks": ".b",
    "wiktionary": ".d",
    "wikimediafoundation": ".f",
    "wikimedia": ".m",
    "wikinews": ".n",
    "wikiquote": ".q",
    "wikisource": ".s",
    "wikiversity": ".v",
    "wikivoyage": ".voy",
    "mediawiki": ".w",
    "wikidata": ".wd",
}
HOURS = "(from pageviews_by_page_hourly where agent_type = 'user')"
# Such as `en.m` or `de.b`. It is NULL for any other family, which the dumps leave out.
DOMAIN_CODE = f"""
    case
        when '.' in project
            then split_part(project, '.', 1) || if(access_method like 'mobile%', '.m', '')
        else if(access_method like 'mobile%', 'm', 'www')
    end || (map {FAMILY_SUFFIXES})[split_part(project, '.', -1)]"""
# Spaces separate the fields, and `-` is the dumps' own word for a title that is not known.
TITLE = r"if(page_title = 'Redacted', '-', regexp_replace(page_title, '[\s\pC]', '_', 'g'))"
KINDS = {"pageviews-{}.gz": (TITLE, "gzip"), "projectviews-{}": ("'-'", "none")}


def write(marts: Marts, rows: str, title: str, compression: str, file: Path) -> None:
    marts.db.execute(f"""
        copy (
            select {DOMAIN_CODE} as code, {title} as title, sum(view_count) as views, 0 as size
            from {rows} and code is not null group by code, title order by code, title
        ) to {literal(file)}
        (format csv, sep ' ', quote '', escape '', header false, compression {compression})""")


def add(edition: Edition, marts: Marts) -> list[File]:
    files = []
    for hour in marts.rows(
        f"select hour, {ROWS_DIGEST} as digest from {HOURS} group by 1 order by 1"
    ):
        start = hour["hour"]
        end, rows = start + timedelta(hours=1), f"{HOURS} where hour = '{start}'"
        for name, (title, compression) in KINDS.items():
            path = f"dumps/{end:%Y/%Y-%m}/{name.format(f'{end:%Y%m%d-%H}0000')}"
            make = partial(write, marts, rows, title, compression)
            entry = edition.add(path, make, source_of(hour["digest"]))
            files.append(File(path, f"{start:%Y-%m}", "dump", entry.size, entry.sha256))
    return files
