-- One row for each day, table, bucket and editor. The count itself goes no further than this.
-- depends_on: {{ ref('event_accounting') }}
with events as (

    select
        period_start,
        event_table,
        {{ count_bucket('edit_count') }} as edit_count_bucket,
        names_editors,
        nullif(editor_id, '') as editor_id,
        {{ canonical_ip('client') }} as ip
    from {{ source('inputs', 'edit_counts') }}

)

select
    period_start,
    event_table,
    edit_count_bucket,
    if(names_editors, editor_id, ip) as editor,
    coalesce(editor_id, ip) as sender,
    count(*) as event_count
from events
where edit_count_bucket is not null
group by all
