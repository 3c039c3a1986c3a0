-- One row for each day, table and bucket with enough editors. No total is published beside them.
select
    period_start,
    cast(period_start as date) as day,
    event_table,
    edit_count_bucket,
    cast(sum(event_count) as bigint) as event_count
from {{ ref('int_released_edit_counts') }}
where is_published
group by all
