-- One row for each row of `int_logged_requests`, with what the lookups say about it.
with parsed_agents as (

    select
        *,
        {{ json_fields('software_json', dict.fromkeys(packed_fields('software'), 'string')) }}
            as parsed
    from {{ ref('int_user_agents') }}

),

agents as (

    select
        user_agent,
        {{ digest('user_agent') }} as agent_id,
        {{ packed('software', prefix='parsed.') }} as software,
        is_spider,
        crawler,
        category,
        search_engine
    from parsed_agents

),

places as (

    select
        located,
        {{ packed('geography') }} as geography
    from {{ ref('int_locations') }}

)

select
    {%- for column in page_request_columns() %}
        requests.{{ column }},
    {%- endfor %}
    requests.resource_kind,
    requests.is_get,
    requests.is_ranged,
    requests.status,
    requests.path,
    requests.revision_view,
    requests.bytes_sent,
    requests.request_count,
    case
        when requests.request_kind != 'other'
            then coalesce(places.geography, {{ packed('geography', is_known=false) }})
    end as geography,
    case
        when requests.request_kind != 'other' or requests.path is not null
            then coalesce(agents.software, {{ packed('software', is_known=false) }})
    end as software,
    if(agents.is_spider, 'spider', 'user') as agent_type,
    agents.crawler,
    agents.category,
    agents.search_engine,
    agents.agent_id,
    -- Rows of the first format have no status. Their assets were not kept, so they get no verdict.
    case
        when requests.status is not null and not coalesce(agents.is_spider, false)
            then {{ lasting_key(site_rules().client) }}
    end as client_id,
    case
        when requests.referer_class is not null
            then if(own.referer_host is not null, 'internal', requests.referer_class)
    end as referer_class,
    -- A site that is named by its address may be someone's home.
    case
        when
            own.referer_host is null and requests.referer_class like 'external%'
            and not {{ matches('requests.referer_host', '^[0-9.]+$|:') }}
            then requests.referer_host
    end as referer_host,
    if(requests.request_kind = 'pageview', null, coalesce(requests.referer_path, own.referer_path))
        as referer_path
from {{ ref('int_logged_requests') }} as requests
left join agents using (user_agent)
left join places
    on requests.{{ 'ip' if var('geoip_database', none) else 'cdn_country_code' }} = places.located
left join {{ ref('int_own_referers') }} as own
    on
        requests.period_start = own.period_start
        and requests.referer_host = own.referer_host
        and requests.referer_page_id = own.referer_page_id
