-- One row for each fingerprint bucket, and whether it is safe as it stands.
with views as (

    select
        place_key,
        client_key,
        {{ hash_key(['ip']) }} as ip_key,
        {{ hash_key(['page_title']) }} as page_key,
        1 as view_count
    from {{ ref('int_reader_views') }}

),

counts as (

    {{ bucket_counts('views', ['place_key', 'client_key']) }}

)

select
    *,
    {{ hash_key(['place_key', 'client_key']) }} as fingerprint_key
from counts
