-- The unsafe buckets that round 4 places. The seed says which patterns it offers.
{{ vote(round=4) }}
