-- One row for each row of Wikimedia's webrequest table, which comes judged, located and parsed.
{{ config(materialized='ephemeral') }}

with requests as (

    select
        *,
        {{ canonical_ip('client_ip') }} as ip,
        {{ replace_all('lower(uri_host)', '[.]?(:[0-9]+)?$', '') }} as host
    from {{ source('inputs', 'refined_requests') }}

)

select
    batch,
    source_id,
    md5(hostname || ' ' || sequence || ' ' || cast(ts as string) || client_ip) as line_id,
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
    coalesce(pageview_info['project'], {{ wikimedia_project('host') }}) as project,
    pageview_info['language_variant'] as language_variant,
    access_method,
    pageview_info['page_title'] as page_title,
    x_analytics_map['zero'] as zero_carrier,
    x_analytics_map['WMF-Last-Access'] as last_access,
    x_analytics_map['WMF-Last-Access-Global'] as last_access_global,
    case when x_analytics_map is not null then x_analytics_map['nocookies'] is not null end
        as sent_no_cookies,
    host,
    accept_language,
    {{ app_install_id("x_analytics_map['wmfuuid']", 'uri_query') }} as app_install_id,
    agent_type,
    geocoded_data['continent'] as continent,
    geocoded_data['country'] as country,
    nullif(geocoded_data['country_code'], '--') as country_code,
    geocoded_data['subdivision'] as subdivision,
    geocoded_data['city'] as city,
    user_agent_map['os_family'] as os_family,
    user_agent_map['os_major'] as os_major,
    user_agent_map['os_minor'] as os_minor,
    user_agent_map['browser_family'] as browser_family,
    user_agent_map['browser_major'] as browser_major,
    user_agent_map['device_family'] as device_family,
    user_agent_map['wmf_app_version'] as app_version,
    true as is_refined
from requests
