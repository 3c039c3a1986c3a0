-- The release: each editor's events, and whether their cell has enough editors to be published.
with editors as (

    select * from {{ ref('int_edit_counts') }}

),

cells as (

    select
        period_start,
        event_table,
        edit_count_bucket,
        count(distinct editor) as editor_count
    from editors
    group by all

)

select
    period_start,
    {{ release_number('int_released_edit_counts') }} as release,
    event_table,
    edit_count_bucket,
    editors.editor,
    editors.event_count,
    cells.editor_count >= {{ var('min_editors') }} as is_published,
    cast({{ var('min_editors') }} as int) as min_editors
from editors
inner join cells using (period_start, event_table, edit_count_bucket)
