-- One round of voting: the unsafe buckets that it places, each with its merged bucket.
-- docs/sanitizer.md explains the steps.
{%- set earlier_votes = source('history', 'int_votes') %}
{%- set share = var('max_ip_share') %}
{#- Many pages share a sketch's 63 bits, so ask for as many bits as `min_pages` pages would set. #}
{%- set min_page_bits = (63 * (1 - (62 / 63) ** (var('min_pages') | int))) | round | int %}
{#- In thousandths of a bit a view: what a bucket gives up to join a group that needs every member,
    and what helpers may lose for each view that they rescue. #}
{%- set strongest_pull, dearest_rescue = 12000, 60000 %}

with patterns as (

    select
        *,
        count(*) over () = 1 as is_last_resort
    from ({{ site_patterns() }}) as site_patterns
    where {{ pass_number() }} between first_round and last_round

),

last_resort as (

    select * from patterns
    where is_last_resort

),

placed as (

    {{ latest_votes(earlier_votes) }}

),

waiting as (

    select * from {{ ref('int_unsafe_buckets') }}
    anti join {{ earlier_votes }} using (fingerprint_key)

),

-- Guess which merged buckets would be safe if all who fit them came. Readers of different buckets
-- rarely share a network, but often a page: hence the sketch. Those of earlier rounds stand.
promising as (

    select
        bucket_key,
        -- The share of the other views that the busiest network needs to stay within its own.
        if(bool_or(is_open), 0, least(1, greatest(
            0, max(top_network_views) * cast({{ 1 / share - 1 }} as double) - 1
        ) / greatest(1, sum(view_count) - max(top_network_views)))) as need
    from (
        select
            bucket_key,
            is_last_resort as is_open,
            network_count,
            top_network_views,
            view_count,
            page_sketch
        from ({{ merge_options('waiting', 'patterns') }}) as options
        union all
        select
            bucket_key,
            true as is_open,
            0 as network_count,
            0 as top_network_views,
            0 as view_count,
            0 as page_sketch
        from placed
    ) as candidates
    group by bucket_key
    having bool_or(is_open) or (
        {{ has_crowd('sum(network_count)', 'max(top_network_views)', 'sum(view_count)') }}
        and bit_count(bit_or(page_sketch)) >= {{ min_page_bits }}
    )

),

preferences as (

    select
        options.fingerprint_key,
        bucket_key,
        options.cost,
        (options.cost + cast(floor({{ strongest_pull }} * (1 - promising.need)) as bigint)) * 1000
        + options.pattern as preference
    from ({{ merge_options('waiting', 'patterns') }}) as options
    inner join promising using (bucket_key)

),

votes as (

    select
        fingerprint_key,
        min_by(bucket_key, preference) as bucket_key,
        min_by(cost, preference) as cost,
        cast(min(preference) % 1000 as int) as pattern
    from preferences
    group by fingerprint_key

),

members as (

    select
        fingerprint_key,
        bucket_key
    from votes
    union all
    select
        fingerprint_key,
        bucket_key
    from placed
    semi join votes using (bucket_key)

),

member_views as (

    select * from {{ ref('int_doubtful_views') }}
    inner join members using (fingerprint_key)

),

-- Count exactly who did come.
counts as (

    select
        bucket_key,
        is_safe,
        view_count,
        cast(floor({{ share }} * view_count) as bigint) - top_network_views as spare_views
    from ({{ bucket_counts('member_views', 'bucket_key') }}) as counts

),

-- A last resort that is still unsafe may take in merged buckets of earlier rounds, each one whole.
movable as (

    select
        fingerprint_key,
        options.bucket_key,
        options.pattern,
        options.cost,
        options.digest,
        placed.bucket_key as helper_key,
        placed.round,
        placed.spare_views,
        (options.cost - placed.cost) * options.view_count as price
    from ({{ merge_options(ref('int_unsafe_buckets'), 'last_resort') }}) as options
    inner join placed using (fingerprint_key)
    where options.bucket_key != placed.bucket_key

),

offers as (

    select
        helper_key,
        min(bucket_key) as bucket_key,
        sum(price) as price,
        min(digest) as digest,
        max_by(spare_views, round) as spare_views
    from movable
    group by helper_key
    having min(bucket_key) = max(bucket_key)

),

-- One safe helper brings enough networks and pages. The share holds once the spare views add up to
-- zero or more, even if one network is the busiest in every part.
running as (

    select
        offers.helper_key,
        bucket_key,
        row_number() over cheapest_first as place_in_line,
        counts.spare_views + sum(offers.spare_views) over cheapest_first >= 0
        and sum(offers.price) over cheapest_first <= {{ dearest_rescue }} * counts.view_count
            as is_enough
    from offers
    inner join counts using (bucket_key)
    where not counts.is_safe
    window cheapest_first as (partition by bucket_key order by offers.price, offers.digest)

),

helpers as (

    select
        helper_key,
        bucket_key
    from (
        select
            *,
            min(if(is_enough, place_in_line, null)) over (partition by bucket_key) as helper_count
        from running
    ) as counted
    where place_in_line <= helper_count

),

safe as (

    select
        bucket_key,
        spare_views
    from counts
    where is_safe
    union all
    select distinct
        bucket_key,
        0 as spare_views
    from helpers

)

select
    votes.fingerprint_key,
    bucket_key,
    votes.pattern,
    cast(votes.cost as int) as cost,
    safe.spare_views,
    cast({{ pass_number() }} as int) as round,
    0 as former_round
from votes
inner join safe using (bucket_key)
union all
select
    movable.fingerprint_key,
    bucket_key,
    movable.pattern,
    cast(movable.cost as int) as cost,
    0 as spare_views,
    cast({{ pass_number() }} as int) as round,
    movable.round as former_round
from movable
semi join helpers using (helper_key, bucket_key)
