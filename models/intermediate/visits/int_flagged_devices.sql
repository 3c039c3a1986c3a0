-- One row for each device, day and reason (and app, where the reason is an app's), with the figure
-- that crossed its threshold.
{%- set app_patterns = [
    ('has_new_ids', 'unreliable_app', 'ids_per_session_low', 'new_id_fraction'),
    ('has_constant_id', 'unreliable_app', 'ids_per_visit', 'shared_id_fraction'),
    ('has_random_ids', 'random_ids', 'overlap_high', 'random_overlap'),
] %}

with thresholds as (

    {{ quality_thresholds(app_patterns | map('last') | list) }}

),

app_flags as (

    {% for flag, reason, figure, threshold in app_patterns %}
        {%- set rejects = reason != 'random_ids' or var('reject_random_ids') %}
        select
            apps.period_start,
            apps.app_id,
            '{{ reason }}' as reason,
            '{{ "rejected" if rejects else "monitored" }}' as verdict,
            '{{ figure }}' as figure,
            {{ figure }} as measured,
            {{ threshold }} as threshold
        from {{ ref('int_app_verdicts') }} as apps
        cross join thresholds
        where {{ flag }}
        {{ 'union all' if not loop.last }}
    {% endfor %}

),

flags as (

    select distinct
        period_start,
        visits.device_id,
        app_flags.reason,
        app_flags.verdict,
        app_id,
        app_flags.figure,
        app_flags.measured,
        app_flags.threshold,
        cast(null as double) as z_score
    from {{ ref('stg_device_visits') }} as visits
    inner join app_flags using (period_start, app_id)
    where visits.device_id is not null

    union all

    select
        period_start,
        device_id,
        'too_many_apps' as reason,
        'rejected' as verdict,
        null as app_id,
        'app_count' as figure,
        app_count as measured,
        app_limit as threshold,
        z_score
    from {{ ref('int_busy_devices') }}

    union all

    select
        period_start,
        device_id,
        'short_lived' as reason,
        if(is_observed, 'rejected', 'pending') as verdict,
        null as app_id,
        'seconds_seen' as figure,
        seconds_seen as measured,
        short_life_seconds as threshold,
        null as z_score
    from {{ ref('int_brief_devices') }}

)

select
    cast(period_start as date) as day,
    *
from flags
