-- One row for each logged pageview or redirect to one, with what the lookups say about it.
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
    {%- for column in page_request_columns() %}
        requests.{{ column }},
    {%- endfor %}
    coalesce(places.geography, {{ packed('geography', is_known=false) }}) as geography,
    coalesce(agents.software, {{ packed('software', is_known=false) }}) as software,
    if(requests.user_agent = '-', 'spider', coalesce(agents.agent_type, 'user')) as agent_type
from {{ ref('stg_webrequests') }} as requests
left join agents using (period_start, batch, user_agent)
left join places using (period_start, batch, ip)
where not requests.is_refined and requests.request_kind in ('pageview', 'redirect')
