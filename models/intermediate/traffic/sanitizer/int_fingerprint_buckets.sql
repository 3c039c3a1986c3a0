-- One row for each fingerprint bucket, and whether cheap bounds already prove it safe. A sketch has
-- no more bits than it has values, and a network has no more views than any half that holds it.
with views as (

    select
        place_key,
        client_key,
        {{ quick_key(['network']) }} as network_key,
        {{ quick_key(['page_title']) }} as page_key
    from {{ ref('int_reader_views') }}

),

bounds as (

    select
        place_key,
        client_key,
        bit_count({{ sketch('network_key') }}) as fewest_networks,
        bit_count({{ sketch('page_key') }}) as fewest_pages,
        least(
            abs(sum(if((network_key & 1024) = 0, 1, -1))),
            abs(sum(if((network_key & 2048) = 0, 1, -1)))
        ) as lead_of_larger_half,
        count(*) as view_count
    from views
    group by place_key, client_key

)

select
    place_key,
    client_key,
    view_count,
    {{ quick_key(['place_key', 'client_key']) }} as fingerprint_key,
    {{ has_crowd('fewest_networks', '(view_count + lead_of_larger_half) / 2', 'view_count') }}
    and fewest_pages >= {{ var('min_pages') }} as is_surely_safe
from bounds
