{#-
    Each bucket's exact figures, and whether it is safe. Two networks or pages whose keys collide
    count as one, so a collision can only make a bucket look less safe.
-#}
{% macro bucket_counts(views, key) %}
    select
        *,
        {{ has_crowd('network_count', 'top_network_views', 'view_count') }}
        and page_count >= {{ var('min_pages') }} as is_safe
    from (
        select
            {{ key }},
            count(network_key) as network_count,
            count(page_key) as page_count,
            cast(max(views) as bigint) as top_network_views,
            cast(sum(views) as bigint) as view_count,
            {{ sketch('page_key') }} as page_sketch
        from (
            select {{ key }}, network_key, null as page_key, sum(view_count) as views
            from {{ views }}
            group by {{ key }}, network_key
            union all
            select {{ key }}, null as network_key, page_key, 0 as views
            from {{ views }}
            group by {{ key }}, page_key
        ) as networks_and_pages
        group by {{ key }}
    ) as figures
{% endmacro %}


{% macro sketch(key) -%}
    bit_or({{ one_bit(key ~ ' % 63') }})
{%- endmacro %}
