-- One row for each device and day with more apps than a person uses. The z-score decides nothing:
-- people are heavy-tailed, and a few extreme bots widen the deviation until it hides the rest.
{{ config(materialized='ephemeral') }}

with thresholds as (

    {{ quality_thresholds(['least_app_limit', 'app_limit_factor', 'greatest_app_limit']) }}

),

days as (

    select
        period_start,
        percentile_disc(0.99) within group (order by app_count) as high_count,
        avg(app_count) as mean,
        stddev_pop(app_count) as deviation
    from {{ ref('int_device_days') }}
    group by period_start

),

limits as (

    select
        days.*,
        least(
            thresholds.greatest_app_limit,
            greatest(thresholds.least_app_limit, thresholds.app_limit_factor * days.high_count)
        ) as app_limit
    from days
    cross join thresholds

)

select
    period_start,
    devices.device_id,
    devices.app_count,
    limits.app_limit,
    round((devices.app_count - limits.mean) / nullif(limits.deviation, 0), 2) as z_score
from {{ ref('int_device_days') }} as devices
inner join limits using (period_start)
where devices.app_count > limits.app_limit
