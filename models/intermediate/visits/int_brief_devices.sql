-- One row for each device and day that was seen only briefly, and not in the 72 hours before or
-- after. Those hours are observed once the data reach past them and lack no day in between.
{{ config(materialized='ephemeral') }}
{%- set quiet = 72 * 3600 %}

with thresholds as (

    {{ quality_thresholds(['short_life_seconds', 'regular_days']) }}

),

device_days as (

    select
        thresholds.*,
        devices.period_start,
        devices.device_id,
        {{ day_number('devices.period_start') }} as day_number,
        {{ second_number('devices.first_seen') }} as began,
        {{ second_number('devices.last_seen') }} as ended
    from {{ ref('int_device_days') }} as devices
    cross join thresholds

),

days as (

    select
        period_start,
        day_number,
        min(began) as began,
        max(ended) as ended
    from device_days
    group by period_start, day_number

),

coverage as (

    select
        period_start,
        count(*) over (order by day_number range between 3 preceding and 3 following) as days_seen,
        min(began) over (order by day_number range between 4 preceding and current row)
            as data_from,
        max(ended) over (order by day_number range between current row and 4 following)
            as data_until
    from days

),

-- A brief life may span midnight, and then has a row in each of the two days.
neighbours as (

    select
        *,
        ended - lag(began) over life <= short_life_seconds as began_yesterday,
        (lead(ended) over life) - began <= short_life_seconds as ends_tomorrow,
        count(*) over nearby >= regular_days as is_regular,
        lag(began) over life as last_began,
        lag(ended) over life as last_ended,
        lag(ended, 2) over life as second_last_ended,
        lead(ended) over life as next_ended,
        lead(began) over life as next_began,
        lead(began, 2) over life as second_next_began
    from device_days
    window
        life as (partition by device_id order by day_number),
        nearby as (
            partition by device_id
            order by day_number range between 7 preceding and 4 following
        )

),

lives as (

    select
        period_start,
        device_id,
        short_life_seconds,
        if(began_yesterday, last_began, began) as began,
        if(ends_tomorrow, next_ended, ended) as ended,
        if(began_yesterday, second_last_ended, last_ended) as seen_before,
        if(ends_tomorrow, second_next_began, next_began) as seen_after
    from neighbours
    where not is_regular

)

select
    period_start,
    lives.device_id,
    lives.ended - lives.began as seconds_seen,
    lives.short_life_seconds,
    coverage.days_seen = 7
    and coverage.data_from <= lives.began - {{ quiet }}
    and coverage.data_until >= lives.ended + {{ quiet }} as is_observed
from lives
inner join coverage using (period_start)
where
    lives.ended - lives.began <= lives.short_life_seconds
    and coalesce(lives.began - lives.seen_before > {{ quiet }}, true)
    and coalesce(lives.seen_after - lives.ended > {{ quiet }}, true)
