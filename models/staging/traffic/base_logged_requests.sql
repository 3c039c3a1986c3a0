-- One row for each log line, judged by the site's rules. Only pageviews and redirects to them
-- keep anything that describes the client.
{{ config(materialized='ephemeral') }}
{%- set rules = site_rules() %}
{%- set hops = var('trusted_proxies', none) %}
{%- set private_ip = '^(10|127|192[.]168|172[.](1[6-9]|2[0-9]|3[01]))[.][0-9.]+$'
    ~ '|^(::/64|localhost)$|^f[cd][0-9a-f]{2}:' %}

with clients as (

    select
        *,
        {%- if hops is number and hops > 0 %}
            trim(coalesce(
                nullif(split_part(forwarded_for, ',', -{{ hops }}), ''),
                split_part(forwarded_for, ',', 1),
                peer
            )) as client
        {%- else %}
            peer as client
        {%- endif %}
    from {{ ref('base_log_fields') }}

),

judged as (

    select
        *,
        {{ canonical_ip('client') }} as ip,
        coalesce(case when is_candidate then {{ rules.is_page }} end, false)
            as is_kept,
        status in ('200', '304') as is_served
    from clients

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
        {%- else %}
            when forwarded_for is null and {{ hops }} > 0 then 'unlogged'
        {%- endif %}
    end as proxy_sign,
    case when is_kept then ip end as ip,
    case when is_kept then user_agent end as user_agent,
    case when is_kept then {{ rules.project }} end as project,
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
    false as is_refined
from decoded
