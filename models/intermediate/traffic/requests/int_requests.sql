-- One row for each readable request of any kind, or for a client's served assets of one hour.
{{ config(materialized='ephemeral') }}
{%- set columns = [
    'period_start', 'hour_start', 'batch', 'requested_at', 'ip', 'user_agent', 'project', 'is_get', 'is_ranged',
    'status', 'bytes_sent', 'referer_path', 'request_kind', 'software',
] %}
{%- set others = ['resource_kind', 'page_title', 'path'] %}

with requests as (

    select
        {{ (columns + others) | join(', ') }},
        is_refined,
        cast(1 as bigint) as request_count,
        agent_type,
        case when agent_type = 'spider' then 'Other' end as crawler,
        case when agent_type = 'spider' then 'other' end as category,
        cast(null as string) as search_engine
    from {{ ref('stg_webrequests') }}
    where is_refined and request_kind != 'malformed'

    union all

    select
        {{ (columns + others) | join(', ') }},
        false as is_refined,
        described.request_count,
        if(automated.rule is not null, 'automated', described.agent_type) as agent_type,
        described.crawler,
        described.category,
        described.search_engine
    from {{ ref('int_described_requests') }} as described
    left join {{ ref('int_automated_clients') }} as automated using (period_start, batch, client_id)

)

select
    {{ columns | join(', ') }},
    {{ network('ip') }} as network,
    is_refined,
    request_count,
    agent_type,
    crawler,
    category,
    search_engine,
    if(resource_kind = 'probe', 'other', resource_kind) as resource_kind,
    request_kind = 'pageview' as is_pageview,
    if(request_kind = 'pageview', page_title, path) as path,
    {{ is_ignored('ip') }} as is_ignored
from requests
