-- One row for each app and day. A session belongs to the day on which it starts.
with thresholds as (

    {{ quality_thresholds(['idle_minutes']) }}

),

visits as (

    select
        period_start,
        app_id,
        {{ hash_key(['device_id', 'app_id']) }} as install_key,
        {{ second_number('visited_at') }} as seen
    from {{ ref('stg_device_visits') }}
    where device_id is not null

),

pauses as (

    select
        period_start,
        app_id,
        install_key,
        seen - lag(seen) over (partition by install_key order by seen) as idle_seconds
    from visits

),

installs as (

    select
        pauses.period_start,
        pauses.app_id,
        count(*) as visits,
        sum(if(pauses.idle_seconds < thresholds.idle_minutes * 60, 0, 1)) as sessions
    from pauses
    cross join thresholds
    group by pauses.period_start, pauses.app_id, pauses.install_key

)

select
    period_start,
    app_id,
    cast(sum(visits) as bigint) as visit_count,
    cast(sum(sessions) as bigint) as session_count,
    max(visits) as busiest_id_visit_count
from installs
group by period_start, app_id
