-- Views by day and browser: a sum over the released table, so their difference tells nothing.
select
    period_start,
    cast(period_start as date) as day,
    project,
    agent_type,
    access_method,
    os_family,
    browser_family,
    browser_major,
    cast(sum(view_count) as bigint) as view_count
from {{ ref('pageviews_sanitized') }}
group by all
