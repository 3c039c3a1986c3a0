-- One row for each app and day: its figures over the last 7 days, and its verdict. A rare app could
-- point at its few users, so those that passed pool. An id counts once for each pooled app.
with apps as (

    select
        *,
        verdict != 'passed' or id_count >= {{ var('min_devices') }} as is_named
    from {{ ref('int_app_verdicts') }}

),

pools as (

    select
        period_start,
        cast(sum(visit_count) as bigint) as visit_count,
        cast(sum(session_count) as bigint) as session_count,
        cast(sum(id_count) as bigint) as id_count,
        cast(sum(shared_id_count) as bigint) as shared_id_count,
        max(median_overlap) as median_overlap
    from apps
    where not is_named
    group by period_start

),

kept as (

    select
        period_start,
        app_id,
        verdict,
        has_new_ids,
        has_constant_id,
        has_random_ids,
        visit_count,
        session_count,
        id_count,
        shared_id_count,
        median_overlap
    from apps
    where is_named

    union all

    select
        period_start,
        'Redacted' as app_id,
        'passed' as verdict,
        false as has_new_ids,
        false as has_constant_id,
        false as has_random_ids,
        visit_count,
        session_count,
        id_count,
        shared_id_count,
        median_overlap
    from pools

)

select
    *,
    cast(period_start as date) as day,
    {%- for name, ratio in app_ratios().items() %}
        round({{ ratio }}, 6) as {{ name }},
    {%- endfor %}
    cast({{ var('min_devices') }} as int) as min_devices
from kept
