{#- The rows of `generalization_patterns` that this site's rounds offer. -#}
{% macro site_patterns() %}
    select * from {{ ref('generalization_patterns') }}
    where site in ('any', {{ literal(var('site')) }})
{% endmacro %}


{% macro buckets_left_to_place() %}
    select fingerprint_key
    from {{ ref('int_unsafe_buckets') }} as unsafe
    anti join {{ source('history', 'int_votes') }} as votes using (fingerprint_key)
    where {{ pass_number() }} <= (select max(last_round) from ({{ site_patterns() }}) as patterns)
{% endmacro %}


{#- A bucket that moved to help another has a row for each move. This leaves the last. -#}
{% macro latest_votes(votes) %}
    select * from {{ votes }} as votes
    anti join (
        select fingerprint_key, former_round as round from {{ votes }} where former_round > 0
    ) as moves using (fingerprint_key, round)
{% endmacro %}


{#- A row for each of some buckets and patterns, with the merged bucket that they would make. -#}
{% macro merge_options(buckets, patterns) %}
    select
        buckets.*,
        patterns.pattern,
        patterns.is_last_resort,
        {{ merged_key() }} as bucket_key,
        {{ cost_of_hiding() }} as cost
    from {{ buckets }} as buckets
    cross join {{ patterns }} as patterns
{% endmacro %}
