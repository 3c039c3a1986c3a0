-- The unsafe buckets that round 1 places. The seed says which patterns it offers.
{{ vote(round=1) }}
