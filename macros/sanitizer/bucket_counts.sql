{#-
    Each bucket's exact figures, and whether it is safe. Two IPs or pages whose keys collide count
    as one, so a collision can only make a bucket look less safe.

    A bucket has at least as many pages as its sketch has bits. That settles nearly all of them, and
    only the rest have their pages counted.
-#}
{% macro bucket_counts(views, key) %}
    with ips as (
        select
            {{ key }},
            cast(count(*) as int) as ip_count,
            cast(max(ip_views) as bigint) as top_ip_views,
            cast(sum(ip_views) as bigint) as view_count,
            bit_or(page_sketch) as page_sketch
        from (
            select {{ key }}, sum(view_count) as ip_views, {{ sketch('page_key') }} as page_sketch
            from {{ views }}
            group by {{ key }}, network_key
        ) as by_ip
        group by {{ key }}
    ),

    pages as (
        select {{ key }}, count(distinct page_key) as page_count
        from {{ views }}
        semi join (
            select {{ key }} from ips
            where ip_count >= {{ var('min_ips') }} and bit_count(page_sketch) < {{ var('min_pages') }}
        ) as unsettled using ({{ key }})
        group by {{ key }}
    )

    select
        {{ key }},
        ip_count,
        top_ip_views,
        view_count,
        page_sketch,
        {{ has_crowd('ip_count', 'top_ip_views', 'view_count') }}
        and coalesce(page_count, bit_count(page_sketch)) >= {{ var('min_pages') }} as is_safe
    from ips
    left join pages using ({{ key }})
{% endmacro %}


{% macro sketch(key) -%}
    bit_or({{ one_bit(key ~ ' % 63') }})
{%- endmacro %}
