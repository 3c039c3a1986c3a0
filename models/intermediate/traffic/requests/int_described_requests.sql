-- One row for each logged request, with what the lookups say about it. Served assets, which are
-- most requests, become one row for each client, hour and status.
{%- set software_fields = dict.fromkeys(packed_fields('software'), 'string') %}
{%- set asset_keys = [
    'period_start', 'hour_start', 'batch', 'request_kind', 'ip', 'user_agent', 'project', 'resource_kind',
    'is_get', 'status',
] %}
{%- set carried = page_request_columns() + ['resource_kind', 'is_get', 'status', 'is_ranged', 'path'] %}
{%- set others = ['referer_class', 'referer_host', 'referer_path', 'referer_page_id', 'cdn_country_code'] %}
{%- set is_served_asset = "coalesce(resource_kind = 'asset' and status < 400, false)" %}
{%- set details = (carried + others) | reject('in', asset_keys + ['requested_at', 'is_ranged']) | list %}

with logged as (

    select * from {{ ref('stg_webrequests') }}
    where not is_refined and request_kind != 'malformed' and ip is not null

),

requests as (

    select
        {{ (asset_keys + details) | join(', ') }},
        requested_at,
        is_ranged,
        bytes_sent,
        cast(1 as bigint) as request_count
    from logged
    where not {{ is_served_asset }}

    union all

    select
        {{ asset_keys | join(', ') }},
        {%- for column in details %}
            null as {{ column }},
        {%- endfor %}
        min(requested_at) as requested_at,
        false as is_ranged,
        cast(sum(bytes_sent) as bigint) as bytes_sent,
        count(*) as request_count
    from logged
    where {{ is_served_asset }}
    group by {{ asset_keys | join(', ') }}

),

parsed_agents as (

    select
        *,
        {{ json_fields('software_json', software_fields) }} as parsed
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
    {%- for column in carried %}
        requests.{{ column }},
    {%- endfor %}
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
    case
        when
            own.referer_host is null and requests.referer_class like 'external%'
            and not {{ matches('requests.referer_host', '^[0-9.]+$|:') }}
            then requests.referer_host
    end as referer_host,
    case when requests.request_kind != 'pageview' then coalesce(requests.referer_path, own.referer_path) end
        as referer_path
from requests
left join agents using (user_agent)
left join places
    on {{ 'requests.ip' if var('geoip_database', none) else 'requests.cdn_country_code' }} = places.located
left join {{ ref('int_own_referers') }} as own
    on
        requests.period_start = own.period_start
        and requests.referer_host = own.referer_host
        and requests.referer_page_id = own.referer_page_id
