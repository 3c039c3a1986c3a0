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
        {{ digest(log.identity or 'line') }} as line_id,
        {{ log.requested_at }} as requested_at,
        {{ log.client or absent }} as peer,
        nullif(nullif({{ log.forwarded_for or absent }}, '-'), '') as forwarded_for,
        {{ log.method }} as method,
        {{ log.status }} as status,
        nullif(nullif({{ log.content_type or absent }}, '-'), '') as content_type,
        {{ log.user_agent or absent }} as user_agent,
        f
    from split_lines

),

screened as (

    select
        *,
        coalesce({{ site_rules().is_candidate }}, false) as is_candidate
    from fields

),

candidates as (

    select
        *,
        nullif(nullif({{ log.host or absent }}, '-'), '') as logged_host,
        split_part({{ log.target }}, '#', 1) as target,
        nullif(nullif({{ log.x_analytics or absent }}, '-'), '') as logged_analytics
    from screened

)

select
    batch,
    source_id,
    line_id,
    requested_at,
    peer,
    forwarded_for,
    status,
    content_type,
    method,
    try_cast({{ log.bytes_sent or absent }} as bigint) as bytes_sent,
    if({{ log.referer or absent }} = '', '-', {{ log.referer or absent }}) as referer,
    nullif(nullif({{ log.purpose or absent }}, '-'), '') as purpose,
    nullif(nullif({{ log.range_header or absent }}, '-'), '') as range_header,
    nullif(nullif(upper({{ log.cdn_country_code or absent }}), '-'), '') as cdn_country_code,
    is_candidate,
    {{ log.path or log.target }} is not null as has_target,
    {{ log.accept_language or absent }} as accept_language,
    if(user_agent = '', '-', user_agent) as user_agent,
    case
        when contains(logged_host, ':') or logged_host like '%.'
            then {{ lower_case(replace_all('logged_host', '[.]?(:[0-9]+)?$', '')) }}
        else {{ lower_case('logged_host') }}
    end as host,
    case
        when target is null or target like '/%' then split_part(target, '?', 1)
        else {{ replace_all("split_part(target, '?', 1)", '^[a-zA-Z]+://[^/]*/?', '/') }}
    end as path,
    if(contains(target, '?'), substr(target, instr(target, '?')), '') as query,
    ';' || replace(logged_analytics, '; ', ';') as x_analytics
from candidates
