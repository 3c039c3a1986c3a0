"""The differentially private mart on a yardstick hour: what it costs, and how far off it is."""

from collections.abc import Iterator
from pathlib import Path

import duckdb

from benchmarks.harness import PROJECT, Result, fresh, timed_run
from benchmarks.sanitizer import REFINED, SMALL, hour

RHO = 0.015
# The yardstick makes up its country codes, and only listed ones get cells.
WITH_REAL_COUNTRIES = """
copy (
    with codes as (select list_sort(list(country_code)) as codes from read_csv($countries))
    select views.* replace (map_concat(geocoded_data, map {
        'country_code': codes[geocoded_data['country'][9:]::int + 1]
    }) as geocoded_data)
    from read_parquet($source) as views, codes
) to $target
"""
# The truth has no bound on contributions, and counts the wrong IPs too.
ACCURACY = """
with truth as (
    select
        pageview_info['project'] as project,
        geocoded_data['country_code'] as country_code,
        pageview_info['page_title'] as page_title,
        count(distinct client_ip) as truth
    from read_parquet($source)
    group by all
),
bounded as (
    select project, country_code, page_title, count(*) as bounded
    from read_parquet($home || '/private/int_counted_readers/**/*.parquet')
    group by all
),
cells as (
    select *, abs(reader_count - coalesce(truth, 0)) / truth as miss
    from read_parquet($home || '/private/int_noisy_readers/**/*.parquet') as noisy
    left join read_parquet($home || '/public/readers_by_country_and_page_daily/**/*.parquet')
        as shown using (project, country_code, page_title)
    left join bounded using (project, country_code, page_title)
    left join truth using (project, country_code, page_title)
)
select format(
    '{} cells, {} rows; errors deviate by {:.2f}; {:.1f}% of rows within 10% and {:.1f}% within 50%'
    || '; {} spurious; dropped: {} of {} cells with 90 readers or more, {} of {} with over 150',
    count(*), count(reader_count), stddev(noisy_count - coalesce(bounded, 0)),
    100 * count_if(miss <= 0.1) / count(reader_count),
    100 * count_if(miss <= 0.5) / count(reader_count),
    count(reader_count) filter (truth is null),
    count(*) filter (truth >= 90 and reader_count is null), count(*) filter (truth >= 90),
    count(*) filter (truth > 150 and reader_count is null), count(*) filter (truth > 150)
)
from cells
"""


def measure(work: Path) -> Iterator[Result]:
    source, home = work / "hour-with-real-countries.parquet", work / "home"
    files = {"source": hour(work, SMALL), "countries": PROJECT / "seeds/countries.csv"}
    duckdb.execute(
        WITH_REAL_COUNTRIES, {k: str(v) for k, v in (files | {"target": source}).items()}
    )
    settings = REFINED | {"webrequest_path": str(source), "protected_countries": []}
    without = timed_run("datadiet", settings, fresh(home))
    cost = timed_run("datadiet", settings | {"dp_rho": RHO}, fresh(home))
    [(accuracy,)] = duckdb.execute(ACCURACY, {"source": str(source), "home": str(home)}).fetchall()
    yield Result(f"Hour of 2M views, `dp_rho: {RHO}`", cost, note=f"{without} without; {accuracy}")
