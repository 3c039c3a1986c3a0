-- Visitors and visits, recounted from the pageviews under keys of their own.
{{ config(meta={'gate_only': true}) }}

with days as (

    select day from ({{ wholly_held_days() }}) as held_days
    -- A day with hourly releases has no visitors until it is over.
    where
        day < (select max(cast(period_start as date)) from {{ ref('int_request_counts') }})
        or day in (select visitors.day from {{ ref('visitors_daily') }} as visitors)

),

hosts as (

    select distinct
        period_start,
        cast(period_start as date) as day,
        text as project
    from {{ ref('int_known_text') }}
    where field = 'project' and cast(period_start as date) in (select days.day from days)

),

known_hosts as (

    select distinct
        cast(period_start as date) as day,
        text as project,
        text as known_project
    from {{ known_text('project') }} as verdicts
    where shown_as = text

),

views as (

    select
        day,
        coalesce(known_project, 'Redacted') as project,
        {{ hash_key(["'gate'", 'day', 'known_project', 'user_agent', 'ip']) }} as visitor,
        requested_at
    from {{ ref('int_requests') }}
    anti join {{ ref('int_wrong_ips') }} using (hour_start, ip)
    inner join hosts using (period_start, project)
    left join known_hosts using (day, project)
    where is_pageview and agent_type = 'user'

),

counted as (

    select
        day,
        project,
        row_number() over visitor = 1 as is_first,
        requested_at >= lag(requested_at) over visitor + interval 30 minutes as follows_a_pause,
        lead(requested_at) over visitor < requested_at + interval 30 minutes as is_followed
    from views
    window visitor as (partition by visitor order by requested_at)

),

recounted as (

    select
        day,
        project,
        sum(if(is_first, 1, 0)) as visitor_count,
        sum(if(is_first or follows_a_pause, 1, 0)) as visit_count,
        sum(if(is_first or follows_a_pause, if(is_followed, 0, 1), 0)) as single_page_visit_count
    from counted
    group by day, project

)

select period
from ({{ test_equals_private_rows(
    ref('visitors_daily'),
    'select * from recounted',
    ['project'],
    ['visitor_count', 'visit_count', 'single_page_visit_count'],
    held_in='(select day as period_start from days)',
    period='day',
) }}) as differences
