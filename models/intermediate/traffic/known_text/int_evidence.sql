-- For each text of a period, and each folder of its paths: what the witnesses of the days that end
-- with that period add up to. Each count stops where more could change no verdict.
{{ config(materialized='ephemeral') }}
{%- set columns = 'period_start, field, project, text, network, software_kind, search_engine' %}
{%- set subject = 'project, subject_field, subject' %}
{%- set most = [witnesses_kept(), 4] | max %}

with witnesses as (

    select {{ columns }} from {{ ref('int_sightings') }}
    where network is not null
    union all
    select {{ columns }} from {{ source('evidence', 'known_text') }}
    where network is not null

),

wanted_spellings as (

    {{ spellings(ref('int_sightings')) }}

),

seen_spellings as (

    {{ spellings('witnesses') }}

),

wanted as (

    select distinct
        period_start,
        {{ subject }},
        date_trunc('day', period_start) as day
    from {{ ref('int_sightings') }}
    inner join wanted_spellings using (field, text)
    where field != 'software'

),

by_subject as (

    select
        project,
        subject_field,
        subject,
        network,
        software_kind,
        search_engine,
        date_trunc('day', period_start) as day,
        min(period_start) as first_seen
    from witnesses
    inner join seen_spellings using (field, text)
    semi join wanted using (project, subject_field, subject)
    group by all

),

by_day as (

    select
        *,
        row_number() over (
            partition by {{ subject }}, software_kind, search_engine, day
            order by first_seen, network
        ) as place_in_day
    from by_subject

),

-- Each thing that is counted, from when on. A client without a user agent counts by its place in
-- its day, so that several days do not add up.
tallies as (

    select
        {{ subject }},
        day,
        counts.tally,
        case
            when counts.tally = 'kind' then software_kind
            when counts.tally = 'engine' then search_engine
            when counts.tally = 'engine_network' then if(search_engine is null, null, network)
            when search_engine is not null then null
            when counts.tally = 'network' then network
            when software_kind is null then cast(place_in_day as string)
        end as counted,
        min(first_seen) as first_seen
    from by_day
    cross join ({{ one_column(['network', 'kind', 'agentless', 'engine', 'engine_network']) }})
        as counts (tally)
    where place_in_day <= {{ witnesses_kept() }}
    group by all

),

first_of_day as (

    select * from (
        select
            *,
            row_number() over (
                partition by {{ subject }}, day, tally order by first_seen, counted
            ) as place
        from tallies
        where counted is not null
    ) as ranked
    where place <= {{ most }}

),

seen_days as (

    select distinct date_trunc('day', period_start) as day from witnesses

),

-- All the hours of a day share its earlier days, so those are gathered once.
windows as (

    select distinct
        later.day,
        earlier.day as earlier_day
    from (select distinct day from wanted) as later
    inner join seen_days as earlier
        on {{ is_in_window('earlier.day', 'later.day', evidence_days()) }}

),

in_window as (

    select
        {{ subject }},
        windows.day,
        first_of_day.tally,
        first_of_day.counted,
        min(first_of_day.first_seen) as first_seen
    from first_of_day
    inner join windows on first_of_day.day = windows.earlier_day
    group by all

),

first_in_window as (

    select * from (
        select
            *,
            row_number() over (
                partition by {{ subject }}, day, tally order by first_seen, counted
            ) as place
        from in_window
    ) as ranked
    where place <= {{ most }}

)

select
    wanted.period_start,
    {{ subject }},
    count_if(tally = 'network') as network_count,
    count_if(tally = 'kind') as kind_count,
    count_if(tally = 'agentless') as agentless_in_a_day,
    count_if(tally = 'engine') as engine_count,
    count_if(tally = 'engine_network') as engine_network_count
from first_in_window
inner join wanted using ({{ subject }}, day)
where first_in_window.first_seen <= wanted.period_start
group by all
