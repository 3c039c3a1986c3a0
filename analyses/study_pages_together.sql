-- Samples of the pages that one small bucket viewed: do they read like one person's visit?
{{ refuse_dbt_show() }}

with buckets as (

    {{ study_buckets() }}

),

views as (

    {{ study_views() }}

),

candidates as (

    select
        'ip' as unit,
        ip_count as size,
        fingerprint_key
    from buckets
    where ip_count in (2, 3)

    union all

    select
        'page' as unit,
        page_count as size,
        fingerprint_key
    from buckets
    where page_count between 2 and 5 and ip_count > 1

),

-- A key is a hash, so the lowest keys are a random draw that can be repeated.
drawn as (

    select
        *,
        row_number() over (partition by unit, size order by fingerprint_key) as sample_number
    from candidates

)

select distinct
    drawn.unit,
    drawn.size,
    drawn.sample_number,
    views.project,
    views.page_title
from drawn
inner join views using (fingerprint_key)
where drawn.sample_number <= {{ var('study_samples', 10) }}
order by all
