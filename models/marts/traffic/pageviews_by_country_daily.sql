-- Views by day and country: a sum over the released table, so their difference tells nothing.
select
    period_start,
    cast(period_start as date) as day,
    project,
    agent_type,
    access_method,
    {{ unless_protected('continent') }} as continent,
    {{ unless_protected('country') }} as country,
    {{ unless_protected('country_code') }} as country_code,
    cast(sum(view_count) as bigint) as view_count
from {{ ref('pageviews_sanitized') }}
group by all
