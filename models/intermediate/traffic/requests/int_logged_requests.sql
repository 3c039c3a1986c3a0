-- One row for each readable request of a log. Served assets, which are most requests, become one
-- row for each client, hour and status.
{{ config(materialized='ephemeral') }}
{%- set shared = 'period_start, hour_start, batch, request_kind, ip, user_agent, project, '
    ~ 'resource_kind, is_get, status' %}
{%- set details = page_request_columns() | reject('in', shared.split(', ') + ['requested_at'])
    | list + ['path', 'referer_class', 'referer_host', 'referer_path', 'referer_page_id',
    'revision_view', 'cdn_country_code'] %}

select
    {{ shared }},
    {{ details | join(', ') }},
    requested_at,
    is_ranged,
    bytes_sent,
    cast(1 as bigint) as request_count
from {{ ref('stg_webrequests') }}
where
    not is_refined and request_kind != 'malformed' and ip is not null
    and not coalesce(resource_kind = 'asset' and status < 400, false)

union all

select
    {{ shared }},
    {%- for column in details %}
        null as {{ column }},
    {%- endfor %}
    min(requested_at) as requested_at,
    false as is_ranged,
    cast(sum(bytes_sent) as bigint) as bytes_sent,
    count(*) as request_count
from {{ ref('stg_webrequests') }}
where not is_refined and request_kind != 'malformed' and resource_kind = 'asset' and status < 400
group by {{ shared }}
