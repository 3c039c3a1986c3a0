-- Buckets by their size in networks and in pages. Sizes from 16 up share a row until they double.
with buckets as (

    {{ study_buckets() }}

),

sizes as (

    {% for unit in ['ip', 'page'] %}
        select
            '{{ unit }}' as unit,
            {{ unit }}_count as size,
            count(*) as bucket_count,
            sum(view_count) as request_count
        from buckets
        group by {{ unit }}_count
        {{ 'union all' if not loop.last }}
    {% endfor %}

),

binned as (

    select
        *,
        if(size < 16, size, cast(power(2, floor(log2(size + 0.5))) as bigint)) as smallest_size
    from sizes

)

select
    unit,
    smallest_size,
    if(smallest_size < 16, smallest_size, 2 * smallest_size - 1) as largest_size,
    cast(sum(bucket_count) as bigint) as bucket_count,
    cast(sum(request_count) as bigint) as request_count
from binned
group by unit, smallest_size
order by unit, smallest_size
