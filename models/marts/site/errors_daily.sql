-- Requests for what is missing, gone or failing, with the site's own page that linked there.
-- depends_on: {{ ref('requests_hourly') }}
select
    date_trunc('day', period_start) as period_start,
    cast(period_start as date) as day,
    project,
    status,
    path,
    linked_from,
    cast(sum(request_count) as bigint) as request_count
from {{ ref('int_request_counts') }}
where is_counted and {{ is_error('status') }}
group by all
