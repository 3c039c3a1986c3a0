-- People's requests from logs that have the cookie field. Only a request that may be a device's
-- first of the day needs its client. The rest, most by far, are kept as counts.
{%- set client = ['ip', 'left(user_agent, 200)', 'accept_language', 'app_install_id'] %}
{%- set dimensions = 'period_start, request_kind, project, access_method, country_code' %}
{%- set needs_client = 'sent_no_cookies or coalesce(last_access < cast(period_start as date), true)'
    ~ ' or coalesce(last_access_global < cast(period_start as date), false)' %}
{%- set people %}
    (
        select *, {{ unpacked('geography', 'country_code') }} as country_code
        from {{ ref('int_page_requests') }}
        where agent_type = 'user' and sent_no_cookies is not null and not {{ is_ignored('ip') }}
    ) as people
{%- endset %}

with requests as (

    select
        {{ dimensions }},
        last_access,
        last_access_global,
        sent_no_cookies,
        network,
        {{ hash_key(client) }} as client_key,
        case when sent_no_cookies then {{ lasting_key(client + ['host']) }} end as host_client_key,
        case when sent_no_cookies then {{ lasting_key(client) }} end as family_client_key,
        cast(1 as bigint) as request_count
    from {{ people }}
    where {{ needs_client }}

    union all

    select
        {{ dimensions }},
        last_access,
        last_access_global,
        false as sent_no_cookies,
        null as network,
        null as client_key,
        null as host_client_key,
        null as family_client_key,
        count(*) as request_count
    from {{ people }}
    where not ({{ needs_client }})
    group by {{ dimensions }}, last_access, last_access_global

)

-- Redirects count for the family alone, so their fields for the project are NULL.
select
    period_start,
    period_start as requested_in,
    project,
    {{ project_family('project') }} as project_family,
    access_method,
    country_code,
    network,
    client_key,
    case when request_kind = 'pageview' then last_access end as last_access,
    case when request_kind = 'pageview' then sent_no_cookies end as sent_no_cookies,
    host_client_key,
    last_access_global,
    sent_no_cookies as family_sent_no_cookies,
    family_client_key,
    request_count
from requests
