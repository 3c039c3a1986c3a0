-- One row for each bucket that must merge, with all that voting needs to know of it.
with counts as (

    {{ bucket_counts(ref('int_doubtful_views'), 'fingerprint_key') }}

)

select
    fingerprint_key,
    counts.network_count,
    counts.top_network_views,
    counts.view_count,
    counts.page_sketch,
    {%- for hierarchy, levels in hierarchies().items() %}
        {%- for _ in levels %}
            {{ hierarchy }}_cost_{{ loop.index0 }},
            {{ hierarchy }}_key_{{ loop.index }},
        {%- endfor %}
    {%- endfor %}
    places.fixed_key,
    places.place_digest + clients.client_digest as digest
from {{ ref('int_fingerprint_buckets') }}
inner join counts using (fingerprint_key)
inner join {{ ref('int_places') }} as places using (place_key)
inner join {{ ref('int_clients') }} as clients using (client_key)
where not counts.is_safe
