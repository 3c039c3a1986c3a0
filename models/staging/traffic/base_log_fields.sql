-- One row for each log line, with the same fields whatever its format. A field that the format
-- does not log is NULL.
{{ config(materialized='ephemeral') }}
{%- set log = log_fields() %}
{%- set absent = 'cast(null as string)' %}

with split_lines as (

    select
        *,
        {{ log.split }} as f
    from {{ source('inputs', 'log_lines') }}

),

fields as (

    select
        batch,
        source_id,
        md5({{ log.identity or 'line' }}) as line_id,
        {{ log.requested_at }} as requested_at,
        {{ log.client or absent }} as peer,
        nullif(nullif({{ log.forwarded_for or absent }}, '-'), '') as forwarded_for,
        {{ log.method }} as method,
        nullif(nullif({{ log.host or absent }}, '-'), '') as logged_host,
        split_part({{ log.target }}, '#', 1) as target,
        {{ log.status }} as status,
        nullif(nullif({{ log.content_type or absent }}, '-'), '') as content_type,
        {{ log.user_agent or absent }} as user_agent,
        {{ log.accept_language or absent }} as accept_language,
        nullif(nullif({{ log.x_analytics or absent }}, '-'), '') as logged_analytics
    from split_lines

)

select
    batch,
    source_id,
    line_id,
    requested_at,
    peer,
    forwarded_for,
    method,
    status,
    content_type,
    accept_language,
    if(user_agent = '', '-', user_agent) as user_agent,
    case
        when contains(logged_host, ':') or logged_host like '%.'
            then lower({{ replace_all('logged_host', '[.]?(:[0-9]+)?$', '') }})
        else lower(logged_host)
    end as host,
    case
        when target like '/%' then split_part(target, '?', 1)
        else {{ replace_all("split_part(target, '?', 1)", '^[a-zA-Z]+://[^/]*/?', '/') }}
    end as path,
    if(contains(target, '?'), substr(target, instr(target, '?')), '') as query,
    ';' || replace(logged_analytics, '; ', ';') as x_analytics
from fields
