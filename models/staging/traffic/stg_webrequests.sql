-- One typed row for each request, whatever its format, stored once however often it is read.
{%- set page_fields = [
    'language_variant', 'access_method', 'page_title', 'zero_carrier',
] %}

with dated as (

    select
        *,
        coalesce({{ is_plausible_time('requested_at') }}, false) as is_dated
    from {{ ref('base_referred_requests') }}

)

select
    batch,
    source_id,
    line_id,
    case when is_dated then date_trunc('{{ release_period() }}', requested_at) end as period_start,
    case when is_dated then date_trunc('hour', requested_at) end as hour_start,
    case when is_dated then requested_at end as requested_at,
    if(is_dated and is_readable, request_kind, 'malformed') as request_kind,
    proxy_sign,
    case when is_dated then ip end as ip,
    case when is_dated then user_agent end as user_agent,
    coalesce(project, '-') as project,
    {%- for field in page_fields %}
        case when request_kind != 'other' then coalesce({{ field }}, '-') end as {{ field }},
    {%- endfor %}
    {{ cookie_date('last_access') }} as last_access,
    {{ cookie_date('last_access_global') }} as last_access_global,
    sent_no_cookies,
    host,
    accept_language,
    app_install_id,
    agent_type,
    geography,
    software,
    is_refined,
    resource_kind,
    is_get,
    is_ranged,
    status,
    bytes_sent,
    other_path as path,
    referer_class,
    referer_name,
    referer_host,
    referer_path,
    referer_page_id,
    campaign,
    revision_view,
    cdn_country_code
from dated
