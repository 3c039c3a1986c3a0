-- Visitors and visits, counted from all of a day's views at once, so that none counts twice.
-- depends_on: {{ ref('requests_hourly') }}
with projects as (

    select
        period_start,
        text as project,
        date_trunc('day', period_start) as day_start,
        if(
            bool_or(shown_as = text) over (partition by date_trunc('day', period_start), text),
            text,
            'Redacted'
        ) as shown_project
    from {{ known_text('project') }} as verdicts

),

-- A number for each day and project is much quicker to sort than the two of them.
numbered as (

    select
        *,
        {{ hash_key(['day_start', 'shown_project']) }} as row_key
    from projects

),

views as (

    select {{ small_side('numbered') }}
        numbered.row_key,
        {{ hash_key(['numbered.row_key', 'pageviews.ip', 'pageviews.user_agent']) }} as visitor_key,
        pageviews.requested_at
    from {{ ref('int_page_requests') }} as pageviews
    anti join {{ ref('int_wrong_ips') }} using (hour_start, ip)
    inner join numbered using (period_start, project)
    where pageviews.request_kind = 'pageview' and pageviews.agent_type = 'user'

),

neighbours as (

    select
        row_key,
        lag(requested_at) over visitor as previous_at,
        coalesce(previous_at <= requested_at - interval 30 minutes, true) as starts_visit,
        coalesce(lead(requested_at) over visitor >= requested_at + interval 30 minutes, true)
            as ends_visit
    from views
    window visitor as (partition by visitor_key order by requested_at)

),

shown as (

    select distinct
        row_key,
        day_start,
        shown_project
    from numbered

),

counts as (

    select
        row_key,
        count(*) - count(previous_at) as visitor_count,
        cast(count_if(starts_visit) as bigint) as visit_count,
        cast(count_if(starts_visit and ends_visit) as bigint) as single_page_visit_count
    from neighbours
    group by row_key

)

select
    shown.day_start as period_start,
    cast(shown.day_start as date) as day,
    shown.shown_project as project,
    counts.visitor_count,
    counts.visit_count,
    counts.single_page_visit_count
from counts
inner join shown using (row_key)
