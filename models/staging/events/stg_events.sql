-- One row for each event, whole and as it came, stored once however often it is read.
with timed as (

    select
        *,
        {{ event_time('time_text') }} as event_at
    from {{ source('inputs', 'event_lines') }}

),

judged as (

    select
        *,
        coalesce({{ is_plausible_time('event_at') }}, false) as is_readable
    from timed

)

select
    batch,
    source_id,
    -- An event that gains a time, once its table names the right field, is not a copy.
    md5(event_table || if(is_readable, ' ', '?') || payload) as line_id,
    case when is_readable then date_trunc('day', event_at) end as period_start,
    event_table,
    payload,
    shape,
    cast(if(is_readable, hour(event_at), 24) * 100 + length(payload) % 32 as int) as mark,
    -- The load sets these two for copies of events whose first rows are gone.
    false as is_counted,
    false as is_retained
from judged
