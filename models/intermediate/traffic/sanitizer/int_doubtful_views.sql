-- The views of buckets that may be unsafe, by network and page. A page's key is the same on every
-- engine, since the votes depend on a sketch of it.
with views as (

    select * from {{ ref('int_reader_views') }}

),

doubtful as (

    select fingerprint_key from {{ ref('int_fingerprint_buckets') }}
    where not is_surely_safe

)

select
    fingerprint_key,
    {{ hash_key(['network']) }} as network_key,
    {{ digest('page_title') }} as page_key,
    count(*) as view_count
from views
semi join doubtful using (fingerprint_key)
group by all
