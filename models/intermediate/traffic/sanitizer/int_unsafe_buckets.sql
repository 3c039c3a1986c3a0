-- One row for each bucket that must merge, with a sketch of its pages: one bit for each.
with sketches as (

    select
        fingerprint_key,
        {{ page_sketch() }} as page_sketch
    from {{ ref('int_unsafe_views') }}
    group by fingerprint_key

)

select
    fingerprint_key,
    buckets.place_key,
    buckets.client_key,
    buckets.ip_count,
    buckets.top_ip_views,
    buckets.view_count,
    sketches.page_sketch,
    {{ hash_key(['places.period_start', 'project', 'access_method', 'country', 'os_family']) }}
        as neighbourhood_key
from {{ ref('int_fingerprint_buckets') }} as buckets
inner join sketches using (fingerprint_key)
inner join {{ ref('int_places') }} as places using (place_key)
inner join {{ ref('int_clients') }} using (client_key)
