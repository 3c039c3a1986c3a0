-- The release: one row for each pageview, with its outcome and the bucket it is published under.
-- Moving it into place is the commit point. Marts only ever repeat what it says.
with pageviews as (

    select * from {{ ref('int_pageviews') }}

),

popular_pages as (

    select
        *,
        true as is_popular
    from {{ ref('int_popular_pages') }}

)

-- depends_on: {{ ref('int_released_buckets') }}, {{ ref('int_released_loss') }}
-- depends_on: {{ ref('int_places') }}, {{ ref('int_clients') }}
select
    period_start,
    {{ release_number('int_released_views') }} as release,
    case
        when pageviews.is_wrong_ip then 'wrong_ip'
        when placements.bucket_key is null then 'withheld'
        else 'published'
    end as outcome,
    case when not pageviews.is_wrong_ip then placements.bucket_key end as bucket_key,
    pageviews.place_key,
    pageviews.client_key,
    project,
    pageviews.agent_type = 'spider' as is_spider,
    pageviews.ip,
    page_title as page,
    coalesce(popular_pages.is_popular, false)
    or {{ is_public_page('page_title', var('site') == 'wikimedia') }} as shows_title,
    {{ (var('site') == 'wikimedia') | lower }} as is_wikimedia,
    cast({{ var('min_ips') }} as int) as min_ips,
    cast({{ var('min_pages') }} as int) as min_pages,
    cast({{ var('max_ip_share') }} as double) as max_ip_share,
    cast({{ var('min_page_ips') }} as int) as min_page_ips,
    {{ literal(var('public_pages', none)) if var('public_pages', none) is not none
        else 'cast(null as string)' }} as public_pages
from pageviews
left join {{ ref('int_placements') }} as placements using (fingerprint_key)
left join popular_pages using (period_start, project, page_title)
