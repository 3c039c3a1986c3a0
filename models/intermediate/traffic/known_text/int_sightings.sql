-- Each text that clients sent in a period, with its witnesses: a few networks for each kind of
-- software and each search engine. More of them could not make the text any better known.
with sent as (

    select * from {{ ref('int_sent_urls') }}
    union all
    select * from {{ ref('int_sent_names') }}

),

networks as (

    select
        period_start,
        field,
        project,
        text,
        software_kind,
        search_engine,
        {{ network('ip') }} as network,
        min(ip) as ip,
        bool_or(is_listed) as is_listed,
        sum(request_count) as request_count
    from sent
    where text is not null
    group by all

),

ranked as (

    select
        *,
        network is not null and row_number() over (
            partition by period_start, field, project, text, software_kind, search_engine
            order by network nulls last
        ) <= {{ witnesses_kept() }} as is_kept
    from networks

)

select
    period_start,
    field,
    project,
    text,
    case when is_kept then ip end as ip,
    case when is_kept then network end as network,
    case when is_kept then software_kind end as software_kind,
    case when is_kept then search_engine end as search_engine,
    bool_or(is_listed) as is_listed,
    cast(sum(request_count) as bigint) as request_count
from ranked
group by all
