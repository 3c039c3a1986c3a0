-- One row for each request, with where it came from. No query, and no path of another site, gets
-- further than this: where the log does not name the site's own host, a path leaves as a digest.
{{ config(materialized='ephemeral') }}
{%- set listed = listed_referers() %}

with requests as (

    select * from {{ ref('base_logged_requests') }}
    union all
    select * from {{ ref('base_refined_requests') }}

),

-- Pageviews and errors are reported with their referrer. A stylesheet's tells the site's own name.
needs as (

    select
        *,
        case
            when request_kind = 'pageview' or {{ is_error('status') }} then referer
            when is_stylesheet and project = 'site' then referer
        end as needed_referer,
        case
            when request_kind = 'pageview' and contains(query, 'utm_campaign=')
                then replace(regexp_extract(query, '[?&;]utm_campaign=([^&]*)', 1), '+', ' ')
        end as encoded_campaign,
        case
            when request_kind != 'pageview' and (resource_kind != 'asset' or status >= 400)
                then path
        end as encoded_path
    from requests

),

hosts as (

    select
        *,
        {{ referer_host("nullif(needed_referer, '-')") }} as logged_site
    from needs

),

sites as (

    select
        *,
        {{ without_www('logged_site') }} as site
    from hosts

),

compared as (

    select
        *,
        coalesce(site != '' and project != 'site' and {{ is_own_site('site') }}, false)
            as is_internal
    from sites

),

numbered as (

    select
        *,
        case when not is_internal and site != '' then {{ referer_number('site', listed) }} end
            as referer_number
    from compared

),

cited as (

    select
        *,
        not is_internal and site != '' and referer_number is null as is_unlisted,
        case
            when is_stylesheet and status < 400 then null
            when is_internal and site = project and request_kind != 'pageview'
                then {{ referer_path('referer') }}
            when project = 'site' and site != '' and referer_number is null
                then {{ referer_path('referer') }}
        end as encoded_page
    from numbered

),

decoded as (

    select
        *,
        {{ percent_decoded('encoded_page') }} as cited_page,
        {{ percent_decoded('encoded_path') }} as decoded_path,
        {{ percent_decoded('encoded_campaign') }} as decoded_campaign
    from cited

)

select
    *,
    {{ without_index_page('decoded_path') }} as other_path,
    case
        when request_kind != 'pageview' or needed_referer is null then null
        when needed_referer in ('-', '') then 'none'
        when is_internal then 'internal'
        when referer_number is not null
            then {{ referer_entry('referer_number', listed, 'referer_class') }}
        when not coalesce({{ matches('site', '[^.][.][^.]+$') }}, false) then 'unknown'
        when {{ sounds_like_a_search_engine('site') }} then 'external (search engine)'
        else 'external'
    end as referer_class,
    case
        when request_kind = 'pageview' and referer_number is not null
            then {{ referer_entry('referer_number', listed, 'referer_name') }}
    end as referer_name,
    case when is_unlisted then left(site, 253) end as referer_host,
    case when is_internal then {{ without_index_page('cited_page') }} end as referer_path,
    case when is_unlisted then {{ digest(without_index_page('cited_page')) }} end
        as referer_page_id,
    nullif(left(trim(both ' ' from decoded_campaign), 200), '') as campaign
from decoded
