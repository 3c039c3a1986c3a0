-- The release: each editor's events, and whether their cell has a crowd of editors to be published.
with editors as (

    select
        period_start,
        event_table,
        edit_count_bucket,
        {{ editor_or_network('editor') }} as editor,
        {{ editor_or_network('sender') }} as sender,
        event_count
    from {{ ref('int_edit_counts') }}

),

senders as (

    select
        *,
        sum(event_count) over (
            partition by period_start, event_table, edit_count_bucket, sender
        ) as sender_event_count
    from editors

),

cells as (

    select
        period_start,
        event_table,
        edit_count_bucket,
        count(distinct editor) as editor_count,
        cast(max(sender_event_count) as double) / sum(event_count) as largest_share
    from senders
    group by all

)

select
    period_start,
    {{ release_number('int_released_edit_counts') }} as release,
    event_table,
    edit_count_bucket,
    editors.editor,
    editors.sender,
    editors.event_count,
    cells.editor_count >= {{ var('min_editors') }}
    and cells.largest_share <= cast({{ var('max_ip_share') }} as double) as is_published,
    cast({{ var('min_editors') }} as int) as min_editors,
    cast({{ var('max_ip_share') }} as double) as max_ip_share
from editors
inner join cells using (period_start, event_table, edit_count_bucket)
