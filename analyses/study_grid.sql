-- One row for each pair of thresholds: the views whose bucket would be unsafe as it stands.
{%- set min_ips, min_pages = var('min_ips'), var('min_pages') %}
{%- set ip_choices = [2, 3, 5, 10, 20, min_ips] | unique | list %}
{%- set page_choices = [1, 2, 3, 5, 10, 20, min_pages] | unique | list %}

with shapes as (

    select
        ip_count,
        page_count,
        -- Given just enough networks and pages, only `max_ip_share` can make a bucket unsafe.
        {{ has_crowd(min_ips, 'top_ip_views', 'view_count') }} as is_spread,
        sum(view_count) as views
    from ({{ study_buckets() }}) as buckets
    group by all

),

cells as (

    select
        ips.min_ips,
        pages.min_pages,
        shapes.views,
        shapes.is_spread and shapes.ip_count >= ips.min_ips
        and shapes.page_count >= pages.min_pages as is_safe
    from shapes
    cross join (values ({{ ip_choices | join('), (') }})) as ips (min_ips)
    cross join (values ({{ page_choices | join('), (') }})) as pages (min_pages)

)

select
    min_ips,
    min_pages,
    min_ips = {{ min_ips }} and min_pages = {{ min_pages }} as is_in_force,
    cast(sum(if(is_safe, 0, views)) as bigint) as unsafe_view_count,
    cast(sum(if(is_safe, 0, views)) as double) / sum(views) as unsafe_share
from cells
group by min_ips, min_pages
order by min_ips, min_pages
