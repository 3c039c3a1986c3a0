-- What lasts of each event besides its kept values. It tells too little to link one to anything.
-- depends_on: {{ ref('event_accounting') }}
select
    period_start,
    event_table,
    mark,
    count(*) as event_count
from {{ ref('stg_events') }}
where not is_counted
group by all
