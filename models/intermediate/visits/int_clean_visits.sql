-- One row for each visit of a device that is not rejected on that day.
with rejected as (

    select
        period_start,
        device_id
    from {{ ref('int_flagged_devices') }}
    where verdict = 'rejected'

)

select
    period_start,
    device_id,
    visits.app_id,
    visits.visited_at
from {{ ref('stg_device_visits') }} as visits
anti join rejected using (period_start, device_id)
where device_id is not null
