-- One row for each app and day, with its figures over the 7 days that end then.
-- Each visit lies in 7 such weeks. To count ids once for them all, a week is one bit of a mask,
-- and a mask serves a block of 28 days. Visits of a block's last 6 days serve the next block too.
{{ config(materialized='ephemeral') }}
{%- set block = 28 %}

with visits as (

    select
        {{ hash_key(['device_id']) }} as device_key,
        {{ hash_key(['app_id']) }} as app_key,
        {{ day_number('period_start') }} as day_number
    from {{ ref('stg_device_visits') }}
    where device_id is not null

),

placed as (

    select
        visits.*,
        {{ block }} * cast(floor((visits.day_number + shifts.ahead) / {{ block }}) as int)
            as block_start
    from visits
    cross join (values (0), (6)) as shifts (ahead)
    where shifts.ahead = 0 or visits.day_number % {{ block }} + shifts.ahead >= {{ block }}

),

installs as (

    select
        block_start,
        device_key,
        app_key,
        bit_or(127 * {{ one_bit('day_number - block_start + 6') }}) as weeks
    from placed
    group by block_start, device_key, app_key

),

overlapping as (

    select
        *,
        weeks & bit_or(weeks) over (
            partition by block_start, device_key
            order by app_key rows between unbounded preceding and 1 preceding
        ) as weeks_also_in_earlier_app
    from installs

),

devices as (

    select
        block_start,
        device_key,
        bit_or(weeks_also_in_earlier_app) as weeks_in_two_apps
    from overlapping
    where weeks_also_in_earlier_app != 0
    group by block_start, device_key

),

masks as (

    select
        block_start,
        installs.app_key,
        installs.weeks,
        installs.weeks & devices.weeks_in_two_apps as shared_weeks,
        count(*) as ids
    from installs
    left join devices using (block_start, device_key)
    group by all

),

app_days as (

    select
        *,
        {{ hash_key(['app_id']) }} as app_key,
        {{ day_number('period_start') }} as day_number
    from {{ ref('int_app_days') }}

),

weeks as (

    select
        period_start,
        app_id,
        app_key,
        day_number - day_number % {{ block }} as block_start,
        {{ one_bit('day_number % ' ~ block ~ ' + 6') }} as week_bit,
        cast(sum(visit_count) over last_7_days as bigint) as visit_count,
        cast(sum(session_count) over last_7_days as bigint) as session_count,
        cast(sum(busiest_id_visit_count) over last_7_days as bigint) as busiest_id_visit_count
    from app_days
    window last_7_days as (
        partition by app_id order by day_number range between 6 preceding and current row
    )

)

select
    weeks.period_start,
    weeks.app_id,
    weeks.visit_count,
    weeks.session_count,
    weeks.busiest_id_visit_count,
    cast(sum(if((masks.weeks & weeks.week_bit) != 0, masks.ids, 0)) as bigint) as id_count,
    cast(sum(if((masks.shared_weeks & weeks.week_bit) != 0, masks.ids, 0)) as bigint)
        as shared_id_count
from weeks
inner join masks using (block_start, app_key)
group by all
