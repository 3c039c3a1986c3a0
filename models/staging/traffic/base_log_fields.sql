-- One row for each log line, with the same fields whatever its format. A field that the format
-- does not log is NULL. A user agent or referrer that the client did not send is `-`.
{{ config(materialized='ephemeral') }}

with requests as (

    select
        *,
        case when host not in ('', '-', '_') then host end as logged_host,
        case when x_analytics not in ('', '-') then x_analytics end as logged_analytics,
        if(contains(target, '#'), left(target, instr(target, '#') - 1), target) as url
    from {{ source('inputs', 'log_lines') }}

),

parted as (

    select
        *,
        if(contains(url, '?'), left(url, instr(url, '?') - 1), url) as logged_path
    from requests

)

select
    batch,
    source_id,
    {{ digest('line') }} as line_id,
    requested_at,
    peer,
    forwarded_for,
    method,
    status,
    try_cast(nullif(bytes_sent, '-') as bigint) as bytes_sent,
    case when content_type not in ('', '-') then content_type end as content_type,
    case when purpose not in ('', '-') then purpose end as purpose,
    case when range_header not in ('', '-') then range_header end as range_header,
    if(user_agent = '', '-', user_agent) as user_agent,
    if(referer = '', '-', referer) as referer,
    accept_language,
    cdn_country_code,
    target is not null as has_target,
    case
        when contains(logged_host, ':') or logged_host like '%.'
            then {{ lower_case(replace_all('logged_host', '[.]?(:[0-9]+)?$', '')) }}
        else {{ lower_case('logged_host') }}
    end as host,
    case
        when logged_path like '/%' then logged_path
        else {{ replace_all('logged_path', '^[a-zA-Z]+://[^/]*/?', '/') }}
    end as path,
    if(contains(url, '?'), substr(url, instr(url, '?')), '') as query,
    ';' || replace(logged_analytics, '; ', ';') as x_analytics
from parted
