-- How many events each table was sent on each day, and how many could not be read.
select
    period_start,
    event_table,
    if(period_start is null, 'unreadable', 'read') as outcome,
    count(case when not is_counted then 1 end) as event_count
from {{ ref('stg_events') }}
group by all
