-- The unsafe buckets that round 3 places. The seed says which patterns it offers.
{{ vote(round=3) }}
