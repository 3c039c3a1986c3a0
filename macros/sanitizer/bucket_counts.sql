{#-
    Each bucket's exact figures, and whether it is safe. Two IPs or pages whose keys collide count
    as one, so a collision can only make a bucket look less safe.

    A bucket has at least as many pages as its sketch has bits. That settles nearly all of them, and
    only the rest have their pages counted.
-#}
{% macro bucket_counts(views, keys) %}
    {%- set keys = keys | join(', ') %}
    with ips as (
        select
            {{ keys }},
            cast(count(*) as int) as ip_count,
            cast(max(ip_views) as bigint) as top_ip_views,
            cast(sum(ip_views) as bigint) as view_count,
            bit_count(bit_or(page_sketch)) as fewest_pages
        from (
            select {{ keys }}, sum(view_count) as ip_views, {{ page_sketch() }} as page_sketch
            from {{ views }}
            group by {{ keys }}, ip_key
        ) as by_ip
        group by {{ keys }}
    ),

    pages as (
        select {{ keys }}, count(distinct page_key) as page_count
        from {{ views }}
        semi join (
            select {{ keys }} from ips
            where ip_count >= {{ var('min_ips') }} and fewest_pages < {{ var('min_pages') }}
        ) as unsettled using ({{ keys }})
        group by {{ keys }}
    )

    select
        {{ keys }},
        ip_count,
        top_ip_views,
        view_count,
        {{ has_crowd('ip_count', 'top_ip_views', 'view_count') }}
        and coalesce(page_count, fewest_pages) >= {{ var('min_pages') }} as is_safe
    from ips
    left join pages using ({{ keys }})
{% endmacro %}


{% macro page_sketch() -%}
    bit_or({{ one_bit('page_key % 63') }})
{%- endmacro %}
