-- Views by day and referrer: a sum over the released table, so their difference tells nothing.
select
    period_start,
    cast(period_start as date) as day,
    project,
    agent_type,
    referer_class,
    referer_name,
    cast(sum(view_count) as bigint) as view_count
from {{ ref('pageviews_sanitized') }}
group by all
