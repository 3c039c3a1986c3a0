-- Every stored request has one outcome, and what is counted as published is in the mart. The last
-- holds for all of history, also once the private rows are gone.
with stored as (

    select
        period_start,
        count(*) as stored_count
    from {{ ref('stg_webrequests') }}
    group by period_start

),

published as (

    select
        period_start,
        sum(view_count) as view_count,
        min(view_count) as smallest_count
    from {{ ref('pageviews_sanitized') }}
    group by period_start

),

accounted as (

    select
        period_start,
        sum(request_count) as accounted_count,
        sum(if(outcome = 'published', request_count, 0)) as published_count
    from {{ ref('request_accounting') }}
    group by period_start

),

periods as (

    select
        period_start,
        max(stored_count) as stored_count,
        coalesce(max(accounted_count), 0) as accounted_count,
        coalesce(max(published_count), 0) as published_count,
        coalesce(max(view_count), 0) as view_count,
        min(smallest_count) as smallest_count
    from stored
    full join accounted using (period_start)
    full join published using (period_start)
    group by period_start

)

-- Undated requests of all loads share one row, in which the expired ones still count.
select * from periods
where
    published_count != view_count
    or smallest_count < 1
    or stored_count > accounted_count
    or (stored_count < accounted_count and period_start is not null)
