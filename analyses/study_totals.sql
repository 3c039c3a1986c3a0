-- One row: how many buckets there are, and how many requests they hold.
select
    count(*) as bucket_count,
    cast(coalesce(sum(view_count), 0) as bigint) as request_count
from ({{ study_buckets() }}) as buckets
