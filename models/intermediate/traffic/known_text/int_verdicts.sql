-- One row for each text of a period that may show, as itself or as its deepest known folder.
{%- set page_or_folder = "if(subject_field = 'folder', subject || '/', text)" %}
{%- set floor = var('min_page_ips') %}

with texts as (

    select
        period_start,
        field,
        project,
        text,
        bool_or(is_listed) as is_listed
    from {{ ref('int_sightings') }}
    where field != 'software'
    group by period_start, field, project, text

),

sitemap_pages as (

    select
        'path' as field,
        {{ without_www('host') }} as project,
        {{ without_index_page('path') }} as text
    from {{ ref('int_sitemap') }}

),

sitemap_spellings as (

    {{ spellings('sitemap_pages') }}

),

-- Where a log has no hosts, its project is `site`.
sitemap as (

    select distinct
        if(hosts.is_logged, sitemap_pages.project, 'site') as project,
        subject_field,
        subject,
        true as is_in_sitemap
    from sitemap_pages
    inner join sitemap_spellings using (field, text)
    cross join (values (true), (false)) as hosts (is_logged)
    union all
    select distinct
        '-' as project,
        'project' as subject_field,
        project as subject,
        true as is_in_sitemap
    from sitemap_pages

),

host_requests as (

    select
        period_start,
        text,
        request_count
    from {{ ref('int_sightings') }}
    where field = 'project'
    union all
    select
        period_start,
        text,
        request_count
    from {{ source('evidence', 'known_text') }}
    where field = 'project'

),

periods as (

    select distinct period_start from texts

),

host_shares as (

    select
        periods.period_start,
        'project' as field,
        hosts.text,
        sum(hosts.request_count) * 2
        > sum(sum(hosts.request_count)) over (partition by periods.period_start) as has_majority
    from (
        select
            period_start,
            text,
            sum(request_count) as request_count
        from host_requests
        group by period_start, text
    ) as hosts
    inner join periods
        on {{ is_in_window('hosts.period_start', 'periods.period_start', evidence_days()) }}
    group by periods.period_start, hosts.text

),

common_names as (

    select
        field,
        name as text,
        true as is_common
    from {{ ref('common_names') }}

),

text_spellings as (

    {{ spellings('texts') }}

),

judged as (

    select
        period_start,
        field,
        project,
        text,
        depth,
        shown_as,
        case
            when is_common or {{ is_short_version('field', 'text') }} then 'list'
            when is_listed then 'site'
            when is_in_sitemap then 'sitemap'
            when
                field = 'path'
                and {{ is_listed_page(page_or_folder, 'false') }}
                then 'public_pages'
            when has_majority then 'majority'
            when not {{ needs_kinds_of_software('field') }}
                then case when network_count >= {{ floor }} then 'crowd' end
            when {{ looks_secret('subject') }} then null
            when network_count >= {{ floor }} and kind_count >= 4 then 'crowd'
            when agentless_in_a_day >= {{ floor }} then 'crowd'
            when engine_count >= 2 and engine_network_count >= 2 then 'crawlers'
        end as known_by
    from texts
    inner join text_spellings using (field, text)
    left join {{ ref('int_evidence') }}
        using (period_start, project, subject_field, subject)
    left join sitemap using (project, subject_field, subject)
    left join host_shares using (period_start, field, text)
    left join common_names using (field, text)

)

select
    period_start,
    field,
    project,
    text,
    max_by(shown_as, depth) as shown_as,
    max_by(known_by, depth) as known_by
from judged
where known_by is not null
group by period_start, field, project, text
