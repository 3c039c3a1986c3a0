-- One row for each number of distinct pages from 1 to 10.
{{ small_buckets('page') }}
