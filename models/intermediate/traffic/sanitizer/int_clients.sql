-- One row for each kind of client seen in a period, with the bits of its fields.
{{ half_with_bits('client', ref('int_pageviews'), ref('int_fingerprint_buckets')) }}
