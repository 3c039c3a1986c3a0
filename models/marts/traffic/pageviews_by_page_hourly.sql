-- Views by hour and page, for Wikimedia alone: on a smaller site the hour would point at a reader.
select
    period_start,
    period_start as hour,
    project,
    access_method,
    agent_type,
    page_title,
    cast(sum(view_count) as bigint) as view_count
from {{ ref('pageviews_sanitized') }}
where {{ (var('site') == 'wikimedia' and release_period() == 'hour') | lower }}
group by all
