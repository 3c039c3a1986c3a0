{#-
    The exact figures that decide whether a bucket is safe. Two IPs or pages whose keys collide
    count as one, so a collision can only make a bucket look less safe.
-#}
{% macro bucket_counts(views, keys) %}
    {%- set keys = keys | join(', ') %}
    select *
    from (
        select
            {{ keys }},
            count(*) as ip_count,
            cast(max(ip_views) as bigint) as top_ip_views,
            cast(sum(ip_views) as bigint) as view_count
        from (select {{ keys }}, sum(view_count) as ip_views from {{ views }} group by {{ keys }}, ip_key) as by_ip
        group by {{ keys }}
    ) as ips
    inner join (
        select {{ keys }}, count(distinct page_key) as page_count from {{ views }} group by {{ keys }}
    ) as pages using ({{ keys }})
{% endmacro %}
