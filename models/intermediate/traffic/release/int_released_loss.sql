-- One row for each release, agent type and field: its views and bits, before and after.
{%- set fields = hideable_fields() %}

with buckets as (

    select
        buckets.place_key,
        buckets.client_key,
        buckets.view_count as views,
        placements.pattern
    from {{ ref('int_fingerprint_buckets') }} as buckets
    left join {{ ref('int_placements') }} as placements using (fingerprint_key)

),

totals as (

    select
        places.period_start,
        places.agent_type,
        {%- for field in fields if field != 'country_code' %}
            {%- set lost_views = 'if(' ~ shown(field) ~ " = 'Redacted', views, 0)" %}
            sum({{ lost_views }}) as {{ field }}_hidden,
            sum(views * cast(round({{ field }}_bits * 1e6) as bigint)) as {{ field }}_had,
            sum({{ lost_views }} * cast(round({{ field }}_bits * 1e6) as bigint))
                as {{ field }}_lost,
        {%- endfor %}
        sum(views) as views
    from buckets
    inner join {{ ref('int_places') }} as places using (place_key)
    inner join {{ ref('int_clients') }} using (client_key)
    left join {{ ref('generalization_patterns') }} using (pattern)
    group by places.period_start, places.agent_type

)

{% for field in fields if field != 'country_code' %}
    select
        period_start,
        agent_type,
        '{{ field }}' as field,
        cast(views as bigint) as view_count,
        cast({{ field }}_hidden as bigint) as hidden_view_count,
        cast({{ field }}_had as bigint) as microbits,
        cast({{ field }}_lost as bigint) as microbits_lost
    from totals
    {{ 'union all' if not loop.last }}
{% endfor %}
