-- The unsafe buckets that round 6 places. The seed says which patterns it offers.
{{ vote(round=6) }}
