-- Every text that shows is listed or has its evidence. The witnesses are counted anew, for each
-- period whose evidence is all still held. Evidence only grows within a day, so a text is checked
-- for the first period of each day in which it shows.
{{ config(meta={'window': [-29, 0]}) }}
{%- set known = ref('int_known_text') %}
{%- set page_or_folder = "if(subject_field = 'folder', subject || '/', text)" %}
{%- set since = var('thresholds_since', none) %}
{%- set audited = call_python('due_periods', ['int_known_text']) if execute else [] %}
{%- set is_audited = "period_start in (timestamp '" ~ audited | join("', timestamp '") ~ "')"
    ~ ' and release = ' ~ release_number('int_known_text') %}
{%- set was_listed = "coalesce(known_by, '') = 'public_pages'"
    ~ " and period_start < timestamp '" ~ since ~ "'" %}

with periods as (

    select distinct period_start from {{ known }}

),

held as (

    select
        periods.period_start,
        count(*) as held_periods
    from periods
    inner join periods as earlier
        on {{ is_in_window('earlier.period_start', 'periods.period_start') }}
    group by periods.period_start

),

shown as (

    select distinct
        period_start,
        release,
        field,
        project,
        text,
        shown_as,
        known_by,
        evidence_days,
        {{ threshold(var('min_page_ips'), 'min_page_ips') }} as required
    from {{ known }}
    inner join held using (period_start)
    where
        shown_as != 'Redacted'
        and field != 'software'
        and held_periods >= evidence_periods
        and coalesce(known_by, '') not in ('site', 'sitemap')
        and {{ is_audited if audited else 'true' }}
        and not ({{ was_listed if since else 'false' }})

),

common_names as (

    select
        field,
        name as shown_as
    from {{ ref('common_names') }}

),

claims as (

    select
        field,
        project,
        text,
        shown_as,
        required,
        date_trunc('day', period_start) as day,
        min(period_start) as period_start
    from shown
    anti join common_names using (field, shown_as)
    where coalesce(known_by, '') != 'majority' and not {{ is_short_version('field', 'shown_as') }}
    group by all

),

claimed_spellings as (

    {{ spellings('claims') }}

),

seen_spellings as (

    {{ spellings(known) }}

),

subjects as (

    select * from claims
    left join claimed_spellings using (field, text, shown_as)

),

asked as (

    select distinct
        period_start,
        project,
        subject_field,
        subject
    from subjects

),

witnesses as (

    select
        project,
        subject_field,
        subject,
        network,
        software_kind,
        search_engine,
        date_trunc('day', period_start) as day,
        min(period_start) as first_seen
    from {{ known }}
    inner join seen_spellings using (field, text)
    semi join asked using (project, subject_field, subject)
    where network is not null
    group by all

),

counted as (

    select
        period_start,
        project,
        subject_field,
        subject,
        count(distinct if(search_engine is null, network, null)) as networks,
        count(distinct if(search_engine is null, software_kind, null)) as kinds,
        max(if(search_engine is null and software_kind is null, alike_that_day, 0)) as agentless,
        least(
            count(distinct search_engine), count(distinct if(search_engine is null, null, network))
        ) as crawlers
    from (
        select
            *,
            count(*) over (
                partition by project, subject_field, subject, software_kind, search_engine, day
                order by first_seen
            ) as alike_that_day
        from witnesses
    ) as witnesses
    inner join asked using (project, subject_field, subject)
    where {{ is_in_window('first_seen', 'period_start') }}
    group by period_start, project, subject_field, subject

),

host_requests as (

    select
        period_start,
        release,
        text,
        sum(request_count) as request_count
    from {{ known }}
    where field = 'project'
    group by period_start, release, text

),

-- A host's share may fall, so it is counted from the requests that its release had seen.
majorities as (

    select
        hosts.period_start,
        hosts.release,
        hosts.text
    from shown as hosts
    inner join host_requests as sent
        on {{ is_in_window('sent.period_start', 'hosts.period_start', 'hosts.evidence_days') }}
    where hosts.known_by = 'majority' and sent.release <= hosts.release
    group by hosts.period_start, hosts.release, hosts.text
    having
        2 * sum(if(sent.text = hosts.shown_as, sent.request_count, 0)) > sum(sent.request_count)

)

select day as period_start
from subjects
left join counted using (period_start, project, subject_field, subject)
group by day, field, project, text, shown_as, required
having
    not bool_or(coalesce(
        case
            when
                field = 'path'
                and {{ is_listed_page(page_or_folder, 'false') }}
                then subject is not null
            when not {{ needs_kinds_of_software('field') }} then networks >= required
            when {{ looks_secret('subject') }} then false
            else (networks >= required and kinds >= 4) or agentless >= required or crawlers >= 2
        end,
        false
    ))

union all

select period_start
from shown
anti join majorities using (period_start, release, text)
where known_by = 'majority'
