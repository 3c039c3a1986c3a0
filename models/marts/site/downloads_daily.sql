-- Downloads by day and file. The parts that a client fetched of a file count once, also when they
-- came in several releases, of which the last says how the file shows.
-- depends_on: {{ ref('requests_hourly') }}
with requests as (

    select
        date_trunc('day', period_start) as day_start,
        project,
        path,
        sum(if(status = 200, request_count, 0))
            over (partition by cast(period_start as date), download_key) as whole_count,
        row_number() over (
            partition by cast(period_start as date), download_key
            order by hour_start desc, project desc, path desc
        ) as request_number
    from {{ ref('int_request_counts') }}
    where is_counted and download_key is not null

)

select
    day_start as period_start,
    cast(day_start as date) as day,
    project,
    path,
    cast(sum(greatest(whole_count, 1)) as bigint) as download_count
from requests
where request_number = 1
group by all
