-- The counts behind four of the site's marts are those of the released requests, and claim no more
-- networks than there were.
{{ config(meta={'gate_only': true}) }}

with releases as (

    select
        period_start,
        max(release) as release
    from {{ ref('int_known_text') }}
    group by period_start

),

requests as (

    select
        *,
        project as asked_project,
        {{ is_download() }} as is_download
    from {{ ref('int_requests') }}
    inner join releases using (period_start)
    where batch <= releases.release

),

recounted as (

    select
        period_start,
        hour_start,
        asked_project,
        agent_type,
        crawler,
        category,
        resource_kind as request_kind,
        status,
        if(is_download or status = 404 or status = 410 or status > 499, path, null) as asked_path,
        referer_path,
        if(is_download, {{ lasting_key(['ip', 'user_agent', 'project', 'path']) }}, null)
            as download_key,
        if(status between 200 and 299, network, null) as network,
        sum(request_count) as request_count,
        coalesce(sum(bytes_sent), 0) as bytes_sent
    from requests
    group by all

),

crowds as (

    select
        hour_start,
        asked_project,
        agent_type,
        request_kind,
        count(distinct network) as true_network_count
    from recounted
    group by all

)

select period
from ({{ test_equals_private_rows(
    ref('int_request_counts'),
    'select * from recounted',
    [
        'hour_start', 'asked_project', 'agent_type', 'crawler', 'category', 'request_kind',
        'status', 'asked_path', 'referer_path', 'download_key',
    ],
    ['request_count', 'bytes_sent'],
    held_in='releases',
) }}) as differences

union all

select period_start as period
from {{ ref('int_request_counts') }}
inner join crowds using (hour_start, asked_project, agent_type, request_kind)
where network_count > true_network_count
