-- One row for each period and outcome. A pageview waits until a release covers its load.
with loaded as (

    select
        period_start,
        batch,
        request_kind,
        count(*) as request_count
    from {{ ref('stg_webrequests') }}
    group by all

),

released as (

    select
        period_start,
        outcome,
        max(release) as release,
        count(*) as request_count
    from {{ ref('int_released_views') }}
    group by period_start, outcome

),

last_releases as (

    select
        period_start,
        max(release) as release
    from released
    group by period_start

),

outcomes as (

    select
        period_start,
        case loaded.request_kind
            when 'pageview' then 'waiting'
            when 'malformed' then 'malformed'
            else 'not_pageview'
        end as outcome,
        loaded.request_count
    from loaded
    left join last_releases using (period_start)
    where loaded.request_kind != 'pageview' or loaded.batch > coalesce(last_releases.release, 0)

    union all

    select
        period_start,
        outcome,
        request_count
    from released

)

select
    period_start,
    outcome,
    cast(sum(request_count) as bigint) as request_count
from outcomes
group by period_start, outcome
