-- One row for each app and day: its figures over the last 7 days, and what they show.
with thresholds as (

    {{ quality_thresholds([
        'min_app_ids', 'new_id_fraction', 'min_shared_id_visits', 'shared_id_fraction',
        'busiest_id_share', 'min_random_ids', 'random_overlap', 'min_median_overlap',
    ]) }}

),

figures as (

    select
        {%- for name, ratio in app_ratios().items() %}
            {{ ratio }} as {{ name }},
        {%- endfor %}
        *
    from {{ ref('int_app_weeks') }}

),

compared as (

    select
        figures.*,
        thresholds.*,
        median(case when figures.id_count >= thresholds.min_app_ids then figures.overlap end)
            over (partition by figures.period_start) as median_overlap
    from figures
    cross join thresholds

),

judged as (

    select
        *,
        -- On an app's first day each user may have had one session. Other apps then know their ids.
        id_count >= min_app_ids
        and ids_per_session_low >= new_id_fraction
        and 1 - overlap >= new_id_fraction as has_new_ids,
        visit_count >= min_shared_id_visits
        and ids_per_visit <= shared_id_fraction
        and (id_count < min_app_ids or busiest_id_visit_count >= busiest_id_share * visit_count)
            as has_constant_id,
        id_count >= min_random_ids
        and overlap_high <= random_overlap
        and coalesce(median_overlap >= min_median_overlap, false) as has_random_ids
    from compared

)

select
    period_start,
    cast(period_start as date) as day,
    app_id,
    case
        when has_new_ids or has_constant_id then 'rejected'
        when has_random_ids then '{{ "rejected" if var("reject_random_ids") else "monitored" }}'
        else 'passed'
    end as verdict,
    has_new_ids,
    has_constant_id,
    has_random_ids,
    visit_count,
    session_count,
    id_count,
    shared_id_count,
    {%- for name in app_ratios() %}
        round({{ name }}, 6) as {{ name }},
    {%- endfor %}
    round(median_overlap, 6) as median_overlap
from judged
