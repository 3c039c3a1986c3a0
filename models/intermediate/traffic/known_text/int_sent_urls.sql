-- The hosts and paths that clients asked for, with who asked. `ip` is NULL where the client is no
-- witness: it is neither a person nor a search crawler that was served.
{{ config(materialized='ephemeral') }}

with requests as (

    select
        requests.*,
        requests.agent_type = 'user' and not requests.is_ignored and wrong_ips.reason is null
            as is_person,
        requests.search_engine is not null
        and (requests.is_pageview or requests.status in (200, 206, 304)) as is_served_crawler,
        {{ 'requests.is_pageview' if var('site') == 'wikimedia' else 'false' }} as is_wiki_page
    from {{ ref('int_requests') }} as requests
    left join {{ ref('int_wrong_ips') }} as wrong_ips using (hour_start, ip)

),

witnessed as (

    select
        period_start,
        project,
        case
            when is_pageview then {{ 'null' if lists_every_page() else 'path' }}
            when resource_kind = 'download' or {{ is_error('status') }} then path
        end as path,
        referer_path,
        is_wiki_page,
        case
            when is_wiki_page and {{ lists_every_page() | lower }} then null
            when is_person or is_served_crawler then ip
        end as ip,
        case
            when is_wiki_page and {{ lists_every_page() | lower }} then null
            when is_person then {{ software_kind() }}
        end as software_kind,
        case when is_served_crawler and not is_person then search_engine end as search_engine,
        sum(request_count) as request_count
    from requests
    group by all

)

select
    period_start,
    fields.field,
    if(fields.field = 'project', '-', project) as project,
    case fields.field when 'project' then project else path end as text,
    fields.field = 'project' and is_wiki_page as is_listed,
    ip,
    software_kind,
    search_engine,
    request_count
from witnessed
cross join (values ('project'), ('path')) as fields (field)

union all

select distinct
    period_start,
    'path' as field,
    project,
    referer_path as text,
    false as is_listed,
    null as ip,
    null as software_kind,
    null as search_engine,
    0 as request_count
from witnessed
where referer_path is not null
