-- One row for each period and field: how much of it the sanitizer hid. A withheld view loses all.
with fields as (

    select
        period_start,
        field,
        sum(view_count) as views,
        sum(hidden_view_count) as hidden_views,
        cast(sum(microbits) as double) / 1e6 as bits,
        cast(sum(microbits_lost) as double) / 1e6 as bits_lost
    from {{ ref('int_released_loss') }}
    group by period_start, field

    union all

    select
        period_start,
        'page_title' as field,
        count(*) as views,
        count(*) filter (where outcome = 'withheld' or not shows_title) as hidden_views,
        null as bits,
        null as bits_lost
    from {{ ref('int_released_views') }}
    where outcome != 'wrong_ip'
    group by period_start

)

select
    period_start,
    field,
    cast(views as bigint) as view_count,
    cast(hidden_views as bigint) as hidden_view_count,
    cast(hidden_views as double) / views as hidden_share,
    bits,
    bits_lost
from fields
