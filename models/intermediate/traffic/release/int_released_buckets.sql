-- One row for each published bucket of a release, with the values it is published under. Any one
-- member gives them, so all the views counted under a key are published under the same values.
with members as (

    select
        bucket_key,
        min_by(pattern, fingerprint_key) as pattern,
        min_by(place_key, fingerprint_key) as place_key,
        min_by(client_key, fingerprint_key) as client_key
    from {{ ref('int_placements') }}
    group by bucket_key

)

select
    places.period_start,
    {{ release_number('int_released_views') }} as release,
    {{ fixed_fields() | join(', ') }},
    {%- for field in hideable_fields() %}
        {{ shown(field) }} as {{ field }},
    {%- endfor %}
    members.bucket_key
from members
inner join {{ ref('int_places') }} as places using (place_key)
inner join {{ ref('int_clients') }} using (client_key)
inner join {{ ref('generalization_patterns') }} using (pattern)
