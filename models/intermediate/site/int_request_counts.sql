-- A closed period's requests, counted in one scan for four marts, with what each text shows as.
-- depends_on: {{ ref('int_released_views') }}
with by_network as (

    select
        period_start,
        hour_start,
        project as asked_project,
        agent_type,
        crawler,
        category,
        resource_kind as request_kind,
        status,
        case when {{ is_download() }} or {{ is_error('status') }} then path end as asked_path,
        referer_path,
        case
            when {{ is_download() }} then {{ lasting_key(['ip', 'user_agent', 'project', 'path']) }}
        end as download_key,
        -- The first format of the home kept no status, and too few of a period's requests.
        not is_ignored and (status is not null or is_refined) as is_wanted,
        case when status between 200 and 299 then network end as network,
        sum(request_count) as request_count,
        sum(bytes_sent) as bytes_sent
    from {{ ref('int_requests') }}
    group by all

),

crowds as (

    select
        hour_start,
        asked_project,
        agent_type,
        request_kind,
        count(distinct network) as network_count
    from by_network
    where is_wanted
    group by all

),

counts as (

    select
        period_start,
        hour_start,
        asked_project,
        agent_type,
        crawler,
        category,
        request_kind,
        status,
        asked_path,
        referer_path,
        download_key,
        is_wanted,
        cast(sum(request_count) as bigint) as request_count,
        cast(coalesce(sum(bytes_sent), 0) as bigint) as bytes_sent
    from by_network
    group by all

)

select
    counts.period_start,
    hour_start,
    counts.is_wanted and projects.shown_as is not null as is_counted,
    asked_project,
    coalesce(projects.shown_as, 'Redacted') as project,
    agent_type,
    counts.crawler,
    counts.category,
    request_kind,
    counts.status,
    counts.asked_path,
    if(counts.asked_path is null, '-', coalesce(paths.shown_as, 'Redacted')) as path,
    counts.referer_path,
    case
        when counts.referer_path is null then '-'
        when referers.shown_as = counts.referer_path then counts.referer_path
        else 'Redacted'
    end as linked_from,
    counts.download_key,
    counts.request_count,
    counts.bytes_sent,
    coalesce(crowds.network_count, 0) as network_count,
    cast({{ var('min_ips') }} as int) as min_ips
from counts
left join crowds using (hour_start, asked_project, agent_type, request_kind)
left join {{ known_text('project') }} as projects
    on counts.period_start = projects.period_start and asked_project = projects.text
left join {{ known_text('path') }} as paths
    on
        counts.period_start = paths.period_start
        and asked_project = paths.project
        and counts.asked_path = paths.text
left join {{ known_text('path') }} as referers
    on
        counts.period_start = referers.period_start
        and asked_project = referers.project
        and counts.referer_path = referers.text
