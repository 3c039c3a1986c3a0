-- One row for each number of distinct networks from 1 to 10.
{{ small_buckets('ip') }}
