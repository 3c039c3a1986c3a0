-- One row for each app and day: its figures over the last 7 days, and what they show.
with thresholds as (

    {{ quality_thresholds([
        'min_app_ids', 'new_id_fraction', 'min_shared_id_visits', 'shared_id_fraction',
        'busiest_id_share', 'min_random_ids', 'random_overlap', 'min_median_overlap',
    ]) }}

),

-- A session that began before the week brings its id into it.
{%- set sessions = 'greatest(session_count, id_count)' %}
figures as (

    select
        *,
        cast(id_count as double) / {{ sessions }} as ids_per_session,
        {{ wilson_bound('id_count', sessions, '-') }} as ids_per_session_low,
        cast(id_count as double) / visit_count as ids_per_visit,
        cast(shared_id_count as double) / id_count as overlap,
        {{ wilson_bound('shared_id_count', 'id_count', '+') }} as overlap_high
    from {{ ref('int_app_weeks') }}
    where {{ is_due() }}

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
        id_count >= min_app_ids and ids_per_session_low >= new_id_fraction as has_new_ids,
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
    round(ids_per_session, 6) as ids_per_session,
    round(ids_per_session_low, 6) as ids_per_session_low,
    round(ids_per_visit, 6) as ids_per_visit,
    round(overlap, 6) as overlap,
    round(overlap_high, 6) as overlap_high,
    round(median_overlap, 6) as median_overlap
from judged
