-- One row for each pageview, with its bucket's keys and whether it came from a wrong IP.
{{ config(materialized='ephemeral') }}

with pageviews as (

    select
        *,
        {{ hash_key(side_columns('place')) }} as place_key,
        {{ hash_key(side_columns('client')) }} as client_key
    from {{ ref('int_page_requests') }}
    where request_kind = 'pageview'

)

select
    pageviews.*,
    {{ quick_key(['pageviews.place_key', 'pageviews.client_key']) }} as fingerprint_key,
    wrong_ips.reason is not null as is_wrong_ip
from pageviews
left join {{ ref('int_wrong_ips') }} as wrong_ips using (hour_start, ip)
