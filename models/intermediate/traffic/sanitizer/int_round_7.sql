-- The unsafe buckets that round 7 places. The seed says which patterns it offers.
{{ vote(round=7) }}
