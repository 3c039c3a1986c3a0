-- One row for each log line, judged by the site's rules. Only pageviews and redirects to them
-- keep cookies and the like.
{{ config(materialized='ephemeral') }}
{%- set rules = site_rules() %}
{%- set hops = var('trusted_proxies', none) %}
{%- set private_ip = '^(10|127|192[.]168|172[.](1[6-9]|2[0-9]|3[01]))[.][0-9.]+$'
    ~ '|^(::/64|localhost)$|^f[cd][0-9a-f]{2}:' %}

with clients as (

    select
        batch,
        source_id,
        line_id,
        requested_at,
        forwarded_for,
        {%- if hops is number and hops > 0 %}
            trim(coalesce(
                nullif(split_part(forwarded_for, ',', -{{ hops }}), ''),
                split_part(forwarded_for, ',', 1),
                peer
            )) as client,
        {%- else %}
            peer as client,
        {%- endif %}
        upper(method) = 'GET' as is_get,
        has_target,
        host,
        {{ without_path_parameters('path') }} as path,
        query,
        try_cast(status as int) as status_code,
        content_type,
        bytes_sent,
        user_agent,
        accept_language,
        referer,
        purpose,
        range_header,
        x_analytics,
        cdn_country_code
    from {{ ref('base_log_fields') }}

),

clued as (

    select
        *,
        {{ canonical_ip('client') }} as ip,
        {{ resource_clues() }}
    from clients

),

classed as (

    select
        *,
        {{ resource_kind() }} as resource_kind
    from clued

),

judged as (

    select
        *,
        coalesce({{ rules.is_page }}, false) as is_kept,
        status_code in (200, 304) as is_served
    from classed

),

titled as (

    select
        *,
        case when not is_kept then 'other' when is_served then 'pageview' else 'redirect' end
            as request_kind,
        case when is_kept and is_served then {{ rules.encoded_title }} end as encoded_title
    from judged

),

decoded as (

    select
        *,
        {{ percent_decoded('encoded_title') }} as title
    from titled

)

select
    batch,
    source_id,
    line_id,
    requested_at,
    request_kind,
    ip is not null and has_target as is_readable,
    case
        {%- if hops is not number %}
            when forwarded_for is not null or {{ matches('ip', private_ip) }} then 'undeclared'
            when {{ is_cdn_edge('ip') }} then 'cdn'
        {%- else %}
            when forwarded_for is null and {{ hops }} > 0 then 'unlogged'
        {%- endif %}
    end as proxy_sign,
    ip,
    user_agent,
    {{ rules.project }} as project,
    case when is_kept then {{ rules.language_variant }} end as language_variant,
    case when is_kept then {{ rules.access_method }} end as access_method,
    case when request_kind = 'pageview' then {{ rules.page_title }} end as page_title,
    case when is_kept then {{ analytics_value('zero') }} end as zero_carrier,
    case when is_kept then {{ analytics_value('WMF-Last-Access') }} end as last_access,
    case when is_kept then {{ analytics_value('WMF-Last-Access-Global') }} end
        as last_access_global,
    case when is_kept then contains(x_analytics, ';nocookies=1') end as sent_no_cookies,
    case when is_kept then host end as host,
    case when is_kept then accept_language end as accept_language,
    case when is_kept then {{ app_install_id(analytics_value('wmfuuid'), 'query') }} end
        as app_install_id,
    cast(null as string) as agent_type,
    cast(null as string) as geography,
    cast(null as string) as software,
    false as is_refined,
    if(is_kept, 'page', resource_kind) as resource_kind,
    extension = 'css' as is_stylesheet,
    is_get,
    coalesce(status_code = 206, false) or range_header is not null as is_ranged,
    status_code as status,
    bytes_sent,
    path,
    query,
    referer,
    case when is_kept then {{ rules.revision_view }} end as revision_view,
    case when is_kept then cdn_country_code end as cdn_country_code
from decoded
