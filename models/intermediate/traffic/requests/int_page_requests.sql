-- One row for each pageview or redirect to one, with its whole fingerprint.
{{ config(materialized='ephemeral') }}
{%- set carried = [
    'period_start', 'hour_start', 'batch', 'request_kind', 'ip', 'user_agent', 'page_title',
    'project', 'language_variant', 'access_method', 'zero_carrier', 'last_access',
    'last_access_global', 'sent_no_cookies', 'host', 'accept_language', 'app_install_id',
] %}

with agents as (

    select
        period_start,
        batch,
        user_agent,
        {{ packed('software') }} as software,
        if(is_spider, 'spider', 'user') as agent_type
    from {{ ref('int_user_agents') }}

),

places as (

    select
        period_start,
        batch,
        ip,
        {{ packed('geography') }} as geography
    from {{ ref('int_locations') }}

)

select
    {{ carried | join(', ') }},
    geography,
    software,
    agent_type
from {{ ref('stg_webrequests') }}
where is_refined and request_kind in ('pageview', 'redirect')

union all

select
    {%- for column in carried %}
        requests.{{ column }},
    {%- endfor %}
    coalesce(places.geography, {{ packed('geography', is_known=false) }}) as geography,
    coalesce(agents.software, {{ packed('software', is_known=false) }}) as software,
    if(requests.user_agent = '-', 'spider', coalesce(agents.agent_type, 'user')) as agent_type
from {{ ref('stg_webrequests') }} as requests
left join agents using (period_start, batch, user_agent)
left join places using (period_start, batch, ip)
where not requests.is_refined and requests.request_kind in ('pageview', 'redirect')
