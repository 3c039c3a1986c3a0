-- One row for each pageview or redirect to one, with its whole fingerprint.
{{ config(materialized='ephemeral') }}
{%- set columns = page_request_columns() + ['geography', 'software', 'referer_host'] %}

with requests as (

    select
        {{ columns | join(', ') }},
        referer_class,
        agent_type,
        cast(null as string) as search_engine
    from {{ ref('stg_webrequests') }}
    where is_refined and request_kind in ('pageview', 'redirect')

    union all

    select
        {{ columns | join(', ') }},
        referer_class,
        if(automated.rule is not null, 'automated', described.agent_type) as agent_type,
        described.search_engine
    from {{ ref('int_described_requests') }} as described
    left join {{ ref('int_automated_clients') }} as automated using (period_start, batch, client_id)
    where described.request_kind in ('pageview', 'redirect')

)

select
    {{ columns | join(', ') }},
    coalesce(referer_class, 'unknown') as referer_class,
    agent_type,
    search_engine,
    {{ network('ip') }} as network
from requests
