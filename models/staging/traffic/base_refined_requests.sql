-- One row for each row of Wikimedia's webrequest table, which comes judged, located and parsed.
{{ config(materialized='ephemeral') }}
{%- set entries = {
    'pageview_info': ['project', 'language_variant', 'page_title'],
    'x_analytics_map': ['zero', 'WMF-Last-Access', 'WMF-Last-Access-Global', 'nocookies', 'wmfuuid'],
    'geocoded_data': packed_fields('geography') | reject('eq', 'country_code') | list,
    'user_agent_map': packed_fields('software') | map('replace', 'app_version', 'wmf_app_version') | list,
} %}
{%- set flag = {
    'special': map_item('x_analytics_map', 'special'), 'ns': map_item('x_analytics_map', 'ns'),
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
        {{ replace_all(lower_case('uri_host'), '[.]?(:[0-9]+)?$', '') }} as host,
        case
            when is_pageview then 'pageview'
            when is_redirect_to_pageview then 'redirect'
            else 'other'
        end as request_kind,
        try_cast(http_status as int) as status_code,
        response_size as bytes_sent,
        case when not coalesce(is_pageview, false) then uri_path end as path,
        coalesce(uri_query, '') as query,
        cast(null as string) as content_type
    from {{ source('inputs', 'refined_requests') }}

),

clued as (

    select
        *,
        {{ resource_clues() }}
    from requests

)

select
    batch,
    source_id,
    {{ digest("hostname || ' ' || sequence || ' ' || cast(ts as string) || client_ip") }}
        as line_id,
    ts as requested_at,
    request_kind,
    ip is not null as is_readable,
    cast(null as string) as proxy_sign,
    ip,
    user_agent,
    coalesce(project, {{ wikimedia_project('host') }}) as project,
    language_variant,
    access_method,
    case
        when {{ is_special_subpage('page_title', flag.special, flag.ns) }}
            then split_part(page_title, '/', 1)
        else page_title
    end as page_title,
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
    true as is_refined,
    case
        when request_kind != 'other' then 'page'
        when path is null then 'other'
        else {{ resource_kind() }}
    end as resource_kind,
    false as is_stylesheet,
    coalesce(http_method = 'GET', true) as is_get,
    coalesce(status_code = 206, false) as is_ranged,
    status_code as status,
    bytes_sent,
    path,
    query,
    referer,
    cast(null as string) as revision_view,
    cast(null as string) as cdn_country_code
from clued
