{#- The buckets that the first `rounds` rounds placed. -#}
{% macro placed_in_rounds(rounds) %}
    {%- for round in range(1, rounds + 1) %}
    select * from {{ ref('int_round_' ~ round) }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
{% endmacro %}


{#-
    One round of voting: the unsafe buckets that it places, each with its merged bucket.

    1. Guess which merged buckets would be safe if all who fit them came.
    2. Each bucket votes for the one that costs it least. Those of earlier rounds stand too.
    3. Count exactly who did come, and place the voters whose merged bucket is safe.
-#}
{% macro vote(round) %}
    {%- set options %}
        select
            waiting.*,
            client_options.pattern,
            {{ quick_key(['place_options.shown_key', 'client_options.shown_key']) }} as bucket_key,
            (place_options.cost + client_options.cost) * 1000 + client_options.pattern as preference
        from waiting
        inner join place_options on waiting.place_key = place_options.place_key
        inner join client_options
            on
                waiting.client_key = client_options.client_key
                and place_options.geography_depth = client_options.geography_depth
    {%- endset %}

    with patterns as (
        select * from {{ ref('generalization_patterns') }}
        where {{ round }} between first_round and last_round
    ),

    placed as (
        {%- if round > 1 %}
        {{ placed_in_rounds(round - 1) }}
        {%- else %}
        select cast(null as bigint) as fingerprint_key, cast(null as bigint) as bucket_key where false
        {%- endif %}
    ),

    waiting as (
        select * from {{ ref('int_unsafe_buckets') }} as unsafe
        anti join placed using (fingerprint_key)
    ),

    place_options as (
        select
            place_key,
            geography_depth,
            {{ shown_key('place') }} as shown_key,
            {{ cost_of_hiding('place') }} as cost
        from (select * from {{ ref('int_places') }} as places semi join waiting using (place_key)) as places
        cross join (select distinct geography_depth from patterns) as depths
    ),

    client_options as (
        select
            client_key,
            pattern,
            geography_depth,
            {{ shown_key('client') }} as shown_key,
            {{ cost_of_hiding('client') }} as cost
        from (select * from {{ ref('int_clients') }} as clients semi join waiting using (client_key)) as clients
        cross join patterns
    ),

    {#- Readers of different buckets rarely share an IP, but often a page: hence the sketch. Many
        pages share its 63 bits, so a high threshold asks for as many as that many pages would set. #}
    {%- set min_pages = var('min_pages') | int %}
    promising as (
        select bucket_key
        from ({{ options }}) as options
        group by bucket_key
        having
            {{ has_crowd('sum(ip_count)', 'max(top_ip_views)', 'sum(view_count)') }}
            and bit_count(bit_or(page_sketch)) >= {{ (63 * (1 - (62 / 63) ** min_pages)) | round | int }}
        union all
        select bucket_key from placed
    ),

    votes as (
        select
            fingerprint_key,
            min_by(bucket_key, preference) as bucket_key,
            cast(min(preference) % 1000 as int) as pattern
        from ({{ options }}) as options
        semi join promising using (bucket_key)
        group by fingerprint_key
    ),

    members as (
        select fingerprint_key, bucket_key from votes
        union all
        select fingerprint_key, bucket_key from placed semi join votes using (bucket_key)
    ),

    member_views as (
        select bucket_key, network_key, page_key, view_count
        from {{ ref('int_doubtful_views') }} as doubtful_views
        inner join members using (fingerprint_key)
    ),

    safe as (
        select bucket_key
        from ({{ bucket_counts('member_views', 'bucket_key') }}) as counts
        where is_safe
    )

    select fingerprint_key, bucket_key, pattern
    from votes
    semi join safe using (bucket_key)
{% endmacro %}
