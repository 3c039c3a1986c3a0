-- One row for each period, agent type and field: how much was hidden. A withheld view loses all.
with fields as (

    select
        period_start,
        agent_type,
        field,
        sum(view_count) as views,
        sum(hidden_view_count) as hidden_views,
        cast(sum(microbits) as double) / 1e6 as bits,
        cast(sum(microbits_lost) as double) / 1e6 as bits_lost
    from {{ ref('int_released_loss') }}
    group by period_start, agent_type, field

    union all

    select
        period_start,
        agent_type,
        'page_title' as field,
        count(*) as views,
        count(*) filter (where outcome = 'withheld' or not shows_title) as hidden_views,
        null as bits,
        null as bits_lost
    from {{ ref('int_released_views') }}
    where outcome != 'wrong_ip'
    group by period_start, agent_type

)

select
    period_start,
    agent_type,
    field,
    cast(views as bigint) as view_count,
    cast(hidden_views as bigint) as hidden_view_count,
    cast(hidden_views as double) / views as hidden_share,
    bits,
    bits_lost
from fields
