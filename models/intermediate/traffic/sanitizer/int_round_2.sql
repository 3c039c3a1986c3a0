-- The unsafe buckets that round 2 places. The seed says which patterns it offers.
{{ vote(round=2) }}
