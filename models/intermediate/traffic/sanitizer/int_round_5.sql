-- The unsafe buckets that round 5 places. The seed says which patterns it offers.
{{ vote(round=5) }}
