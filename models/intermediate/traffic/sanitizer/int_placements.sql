-- One row for each fingerprint bucket that is released, with the pattern and the bucket it is
-- released under. A bucket that is missing here is withheld.
with merged as (

    {{ latest_votes(ref('int_votes')) }}

),

withheld as (

    select fingerprint_key from {{ ref('int_unsafe_buckets') }}
    anti join merged using (fingerprint_key)

)

select
    fingerprint_key,
    buckets.place_key,
    buckets.client_key,
    buckets.view_count,
    coalesce(merged.bucket_key, fingerprint_key) as bucket_key,
    coalesce(merged.pattern, 0) as pattern
from {{ ref('int_fingerprint_buckets') }} as buckets
anti join withheld using (fingerprint_key)
left join merged using (fingerprint_key)
