-- One row for each place that a project was read from in a period, with the bits of its fields.
{{ half_with_bits('place', ref('int_pageviews'), ref('int_fingerprint_buckets')) }}
