-- One row for each period and client that probed, or that loaded pages as no browser does, on that
-- day and by the end of that period. A reader with a warm cache fetches no asset either, so the
-- second rule goes by all clients with the same user agent, each counting once a day.
{%- set days_back = [[var('retention_days') - 2, 0] | max, 29] | min %}
{%- set month = 'order by ' ~ hours_since_1970('period_start')
    ~ ' range between ' ~ 24 * days_back ~ ' preceding and current row' %}

with client_periods as (

    select
        period_start,
        client_id,
        min(agent_id) as agent_id,
        min(case when request_kind = 'pageview' then project end) as project,
        bool_or(resource_kind = 'asset') as fetched,
        bool_or(resource_kind = 'probe') as probed,
        bool_or(coalesce(referer_class = 'external (search engine)', false)) as arrived
    from {{ ref('int_described_requests') }}
    where client_id is not null and {{ (var('site') != 'wikimedia') | lower }}
    group by period_start, client_id

),

so_far as (

    select
        period_start,
        client_id,
        agent_id,
        min(project) over today as project,
        bool_or(fetched) over today as fetched,
        bool_or(probed) over today as probed,
        bool_or(arrived) over today as arrived,
        coalesce(bool_or(project is not null) over earlier_today, false) as had_viewed,
        coalesce(bool_or(fetched) over earlier_today, false) as had_fetched,
        coalesce(bool_or(arrived) over earlier_today, false) as had_arrived
    from client_periods
    window
        today as (
            partition by client_id, cast(period_start as date) order by period_start
            rows between unbounded preceding and current row
        ),
        earlier_today as (
            partition by client_id, cast(period_start as date) order by period_start
            rows between unbounded preceding and 1 preceding
        )

),

-- What each period adds to the day's count of clients that viewed a page.
additions as (

    select
        period_start,
        project,
        agent_id,
        count(case when not had_viewed then 1 end) as clients,
        count(case when fetched and not (had_viewed and had_fetched) then 1 end) as fetchers,
        count(case when arrived and not had_arrived then 1 end) as arrivals,
        count(case when arrived and fetched and not (had_arrived and had_fetched) then 1 end)
            as fetching_arrivals
    from so_far
    where project is not null
    group by period_start, project, agent_id

),

months as (

    select
        period_start,
        project,
        agent_id,
        sum(clients) over agents_month as clients,
        sum(fetchers) over agents_month as fetchers,
        sum(arrivals) over sites_month as arrivals,
        sum(fetching_arrivals) over sites_month as fetching_arrivals
    from additions
    window
        agents_month as (partition by project, agent_id {{ month }}),
        sites_month as (partition by project {{ month }})

),

scripted_agents as (

    select
        period_start,
        project,
        agent_id,
        true as is_scripted
    from months
    where
        clients >= 3 and fetchers * 10 < clients
        and arrivals > 0 and fetching_arrivals * 10 >= arrivals * 8

)

select
    period_start,
    so_far.client_id,
    if(so_far.probed, 'probe', 'no_assets') as rule
from so_far
left join scripted_agents using (period_start, project, agent_id)
where so_far.probed or (scripted_agents.is_scripted and not so_far.fetched)
