-- One row for each device and day.
with installs as (

    select
        period_start,
        device_id,
        count(*) as visits,
        min(visited_at) as first_seen,
        max(visited_at) as last_seen
    from {{ ref('stg_device_visits') }}
    where device_id is not null
    group by period_start, device_id, {{ hash_key(['app_id']) }}

)

select
    period_start,
    device_id,
    count(*) as app_count,
    cast(sum(visits) as bigint) as visit_count,
    min(first_seen) as first_seen,
    max(last_seen) as last_seen
from installs
group by period_start, device_id
