-- The release: one row for each pageview, with its outcome and the bucket it is published under.
-- Moving it into place is the commit point. Marts only ever repeat what it says.
-- depends_on: {{ ref('int_released_buckets') }}, {{ ref('int_released_loss') }}
-- depends_on: {{ ref('int_places') }}, {{ ref('int_clients') }}
select
    views.period_start,
    {{ release_number('int_released_views') }} as release,
    case
        when views.is_wrong_ip then 'wrong_ip'
        when placements.bucket_key is null then 'withheld'
        else 'published'
    end as outcome,
    case when not views.is_wrong_ip then placements.bucket_key end as bucket_key,
    views.place_key,
    views.client_key,
    views.project,
    views.agent_type,
    views.network,
    views.page_title as page,
    {%- if lists_every_page() %}
        true as shows_title,
        cast(null as string) as folder,
    {%- else %}
        coalesce(paths.shown_as = views.page_title, false) as shows_title,
        case when paths.shown_as not in (views.page_title, 'Redacted') then paths.shown_as end
            as folder,
    {%- endif %}
    views.referer_class,
    coalesce(views.referer_name, referers.shown_as, if(views.referer_host is null, '-', 'Redacted'))
        as referer_name,
    coalesce(campaigns.shown_as, if(views.campaign is null, '-', 'Redacted')) as campaign,
    false as is_format_1,
    {{ (var('site') == 'wikimedia') | lower }} as is_wikimedia,
    cast({{ var('min_ips') }} as int) as min_ips,
    cast({{ var('min_pages') }} as int) as min_pages,
    cast({{ var('max_ip_share') }} as double) as max_ip_share,
    cast({{ var('min_page_ips') }} as int) as min_page_ips,
    {{ literal(var('public_pages', none)) if var('public_pages', none) is not none
        else 'cast(null as string)' }} as public_pages
from {{ ref('int_pageviews') }} as views
left join {{ ref('int_placements') }} as placements using (fingerprint_key)
{%- if not lists_every_page() %}
    left join {{ known_text('path') }} as paths
        on
            views.period_start = paths.period_start
            and views.requested_project = paths.project
            and views.page_title = paths.text
{%- endif %}
left join {{ known_text('referer_name') }} as referers
    on views.period_start = referers.period_start and views.referer_host = referers.text
left join {{ known_text('campaign') }} as campaigns
    on views.period_start = campaigns.period_start and views.campaign = campaigns.text
