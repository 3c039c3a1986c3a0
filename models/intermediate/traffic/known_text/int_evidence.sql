-- For each text of a period, and each folder of its paths: what the witnesses of the days that end
-- with that period add up to.
{{ config(materialized='ephemeral') }}
{%- set columns = 'period_start, field, project, text, network, software_kind, search_engine' %}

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
        project,
        subject_field,
        subject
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
            partition by project, subject_field, subject, software_kind, search_engine, day
            order by first_seen, network
        ) as place_in_day
    from by_subject

)

select
    wanted.period_start,
    project,
    subject_field,
    subject,
    count(distinct case when search_engine is null then network end) as network_count,
    count(distinct software_kind) as kind_count,
    max(if(software_kind is null and search_engine is null, place_in_day, 0))
        as agentless_in_a_day,
    count(distinct search_engine) as engine_count,
    count(distinct case when search_engine is not null then network end) as engine_network_count
from by_day
inner join wanted using (project, subject_field, subject)
where
    by_day.place_in_day <= {{ witnesses_kept() }}
    and {{ is_in_window('by_day.first_seen', 'wanted.period_start', evidence_days()) }}
group by wanted.period_start, project, subject_field, subject
