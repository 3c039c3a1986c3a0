"""`datadiet study`: what each choice of thresholds would cost, without publishing anything."""

import argparse
import sys
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from datadiet.commands import run
from datadiet.dbt_plugin.project import Dbt
from datadiet.report import scope, words
from datadiet.report.labels import UNITS
from datadiet.report.study import Rows, Study, conduct
from datadiet.store.home import home_path
from python_udfs.errors import DietError

# These models read and count the logs. They release no pageview.
LOADING = ("+int_page_requests", "request_accounting")
MOST_SAMPLES, MOST_PAGES_SHOWN = 1000, 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", nargs="*", metavar="LOG", help="logs to load first, unreleased")
    scope.add_arguments(parser)
    parser.add_argument(
        "--samples",
        type=int,
        default=0,
        metavar="N",
        help="also show the pages of N small buckets of each size; personal, so terminal only",
    )


def aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "".join(c.rjust(width + 2) for c, width in zip(row, widths, strict=True)).rstrip()


def size_table(rows: Rows, noun: str) -> Iterator[str]:
    yield f"\nBuckets with 1 to 10 distinct {noun}s"
    header = [f"{noun}s", "buckets", "%", "cum. %", "requests", "%", "cum. %"]
    cells = [list(map(words.cell, row.values())) for row in rows]
    yield from aligned([[*header, f"per {noun}", "% below avg"], *cells]) if rows else ["  None."]


def grid_table(rows: Rows, max_ip_share: float) -> Iterator[str]:
    yield f"\nShare of views that would need hiding, with max_ip_share {max_ip_share} (* in force)"
    table = [
        [
            "min_ips \\ min_pages",
            *(f"{n} " for n in sorted(set(map(itemgetter("min_pages"), rows)))),
        ]
    ]
    for min_ips, cells in groupby(rows, itemgetter("min_ips")):
        shares = (words.percent(c["unsafe_share"]) + " *"[c["is_in_force"]] for c in cells)
        table.append([str(min_ips), *shares])
    yield from aligned(table)


def printable(text: str) -> str:
    """A title is a visitor's text, and must not steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def sample_lists(rows: Rows) -> Iterator[str]:
    yield "\nPages viewed together. They are personal: do not copy them anywhere."
    for (unit, size), of_size in groupby(rows, itemgetter("unit", "size")):
        yield f"\n{size} distinct {UNITS[unit]}s" + ", more than one network" * (unit == "page")
        for (_, project), pages in groupby(of_size, itemgetter("sample_number", "project")):
            titles = [page["page_title"] for page in pages]
            if len(titles) > MOST_PAGES_SHOWN:
                titles[MOST_PAGES_SHOWN:] = [f"and {len(titles) - MOST_PAGES_SHOWN:,} more"]
            yield printable(f"  - {f'{project}: ' * (project != '-')}{', '.join(titles)}")
    if not rows:
        yield "  No bucket is of these sizes."


def describe(study: Study, asked: scope.Scope) -> Iterator[str]:
    (totals,) = study["totals"]
    held = words.counted(study.held_period_count, study.period)
    yield f"Study of {words.span(study.start, study.end)}: {study.period_count:,} of {held} held."
    if study.has_open_period:
        yield f"The {study.period} is still open, so its buckets are smaller than they will be."
    yield (
        f"{words.counted(totals['bucket_count'], 'bucket')} and "
        f"{words.counted(totals['request_count'], 'request')}, without wrong IPs"
        f"{', of users with full geography' * asked.full_geography}."
    )
    for unit, noun in UNITS.items():
        yield from size_table(study[f"by_{unit}s"], noun)
    yield from grid_table(study["grid"], asked.settings["max_ip_share"])
    if "pages_together" in study.results:
        yield from sample_lists(study["pages_together"])


def execute(args: argparse.Namespace) -> None:
    asked = scope.Scope.of(args)
    if not 0 <= args.samples <= MOST_SAMPLES:
        raise DietError(f"--samples must be from 0 to {MOST_SAMPLES:,}.")
    if args.samples and not sys.stdout.isatty():
        raise DietError("Samples are personal, so they go only to a terminal, not a pipe or file.")
    settings = args.vars | ({"webrequest_path": args.logs} if args.logs else {})
    if settings.get("webrequest_path"):
        run.build(Dbt(settings, args.target), "--select", *LOADING)
    study = conduct(asked, args.samples)
    if study is None:
        raise DietError(
            f"{home_path()} holds no pageviews"
            f"{' of users with full geography' * asked.full_geography}"
            f"{' for those days' * asked.has_days}. They expire after retention_days; "
            "`datadiet study LOG` loads some without publishing them."
        )
    print("\n".join(describe(study, asked)))
