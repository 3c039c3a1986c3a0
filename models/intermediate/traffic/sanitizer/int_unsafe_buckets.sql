-- One row for each bucket that must merge, with a sketch of its pages: one bit for each.
with counts as (

    {{ bucket_counts(ref('int_doubtful_views'), 'fingerprint_key') }}

)

select
    fingerprint_key,
    buckets.place_key,
    buckets.client_key,
    counts.ip_count,
    counts.top_ip_views,
    counts.view_count,
    counts.page_sketch,
    {{ quick_key(['places.period_start', 'project', 'access_method', 'country', 'os_family']) }}
        as neighbourhood_key
from {{ ref('int_fingerprint_buckets') }} as buckets
inner join counts using (fingerprint_key)
inner join {{ ref('int_places') }} as places using (place_key)
inner join {{ ref('int_clients') }} using (client_key)
where not counts.is_safe
