{#- The buckets with 1 to 10 distinct networks or pages. Percentages are of all buckets and requests. -#}
{% macro small_buckets(unit) %}
    {%- set size, rate = unit ~ '_count', 'requests_per_' ~ unit %}
    with sizes as (
        select
            {{ size }},
            count(*) as bucket_count,
            cast(sum(view_count) as bigint) as request_count,
            cast(sum(view_count) as double) / sum({{ size }}) as {{ rate }}
        from ({{ study_buckets() }}) as buckets
        group by {{ size }}
    ),

    shares as (
        select
            {{ size }},
            {%- for counted in ['bucket', 'request'] %}
                {%- set total = 'cast(sum(' ~ counted ~ '_count) over () as double)' %}
                {{ counted }}_count,
                100 * {{ counted }}_count / {{ total }} as {{ counted }}_percent,
                100 * sum({{ counted }}_count) over (order by {{ size }}) / {{ total }}
                    as {{ counted }}_cumulative_percent,
            {%- endfor %}
            {{ rate }}
        from sizes
    )

    select
        *,
        100 * (1 - {{ rate }} / avg({{ rate }}) over ()) as percent_below_average
    from shares
    where {{ size }} <= 10
    order by {{ size }}
{% endmacro %}
