-- Requests by day and crawler. A name comes from the list of crawlers, and never from the client.
-- depends_on: {{ ref('requests_hourly') }}
select
    date_trunc('day', period_start) as period_start,
    cast(period_start as date) as day,
    project,
    crawler,
    category,
    cast(sum(request_count) as bigint) as request_count
from {{ ref('int_request_counts') }}
where is_counted and agent_type = 'spider'
group by all
