-- One row for each row of Wikimedia's webrequest table, which comes judged, located and parsed.
{{ config(materialized='ephemeral') }}
{%- set entries = {
    'pageview_info': ['project', 'language_variant', 'page_title'],
    'x_analytics_map': ['zero', 'WMF-Last-Access', 'WMF-Last-Access-Global', 'nocookies', 'wmfuuid'],
    'geocoded_data': ['continent', 'country', 'subdivision', 'city'],
    'user_agent_map': [
        'os_family', 'os_major', 'os_minor', 'browser_family', 'browser_major', 'device_family',
        'wmf_app_version',
    ],
} %}

with requests as (

    select
        *,
        {%- for map, keys in entries.items() %}
            {%- for key in keys %}
                {{ map_item(map, key) }}
                    as {{ key | lower | replace('-', '_') | replace('wmf_', '') }},
            {%- endfor %}
        {%- endfor %}
        nullif({{ map_item('geocoded_data', 'country_code') }}, '--') as country_code,
        {{ canonical_ip('client_ip') }} as ip,
        {{ replace_all(lower_case('uri_host'), '[.]?(:[0-9]+)?$', '') }} as host
    from {{ source('inputs', 'refined_requests') }}

)

select
    batch,
    source_id,
    {{ digest("hostname || ' ' || sequence || ' ' || cast(ts as string) || client_ip") }}
        as line_id,
    ts as requested_at,
    case
        when is_pageview then 'pageview'
        when is_redirect_to_pageview then 'redirect'
        else 'other'
    end as request_kind,
    ip is not null as is_readable,
    cast(null as string) as proxy_sign,
    ip,
    user_agent,
    coalesce(project, {{ wikimedia_project('host') }}) as project,
    language_variant,
    access_method,
    page_title,
    zero as zero_carrier,
    last_access,
    last_access_global,
    case when x_analytics_map is not null then nocookies is not null end as sent_no_cookies,
    host,
    accept_language,
    {{ app_install_id('wmfuuid', 'uri_query') }} as app_install_id,
    coalesce(agent_type, '-') as agent_type,
    {{ packed('geography') }} as geography,
    {{ packed('software') }} as software,
    true as is_refined
from requests
