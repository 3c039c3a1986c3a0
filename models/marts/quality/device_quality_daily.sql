-- One row for each day and reason: how many devices it flagged, and which others flagged them too.
{%- set reasons = ['unreliable_app', 'too_many_apps', 'short_lived', 'random_ids'] %}
{%- set reason_rows = "('" ~ reasons | join("'), ('") ~ "')" %}

with devices as (

    select
        period_start,
        {%- for reason in reasons %}
            bool_or(reason = '{{ reason }}' and verdict != 'pending') as {{ reason }},
        {%- endfor %}
        bool_or(verdict = 'pending') as is_pending,
        bool_or(verdict = 'rejected') as is_rejected
    from {{ ref('int_flagged_devices') }}
    group by period_start, device_id

),

combinations as (

    select
        period_start,
        {{ reasons | join(', ') }},
        is_pending,
        is_rejected,
        count(*) as devices
    from devices
    group by all

),

seen as (

    select
        period_start,
        count(*) as seen_device_count
    from {{ ref('int_device_days') }}
    group by period_start

),

by_reason as (

    select
        period_start,
        seen.seen_device_count,
        reasons.reason,
        {{ reasons | join(', ') }},
        combinations.is_pending,
        combinations.is_rejected,
        combinations.devices,
        case reasons.reason
            {%- for reason in reasons %}
                when '{{ reason }}' then {{ reason }}
            {%- endfor %}
        end as is_flagged,
        cast({{ reasons | join(' as int) + cast(') }} as int) as reason_count
    from seen
    cross join (values {{ reason_rows }}) as reasons (reason)
    left join combinations using (period_start)

)

{%- set counts = {
    'device_count': 'is_flagged',
    'pending_device_count': "is_pending and reason = 'short_lived'",
    'only_reason_count': 'is_flagged and reason_count = 1',
    'rejected_device_count': 'is_rejected',
} %}
{%- for reason in reasons %}
    {%- do counts.update({'also_' ~ reason: 'is_flagged and ' ~ reason}) %}
{%- endfor %}

select
    period_start,
    cast(period_start as date) as day,
    reason,
    {%- for name, condition in counts.items() %}
        cast(sum(if({{ condition }}, devices, 0)) as bigint) as {{ name }},
    {%- endfor %}
    seen_device_count
from by_reason
group by period_start, reason, seen_device_count
