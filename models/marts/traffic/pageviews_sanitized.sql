-- One row for each safe bucket, page, referrer and campaign. It comes after the accounting, so that
-- no stopped run leaves published views that nothing accounts for.
-- depends_on: {{ ref('request_accounting') }}
with counts as (

    select
        bucket_key,
        release,
        if(shows_title, page, coalesce(folder, 'Redacted')) as page_title,
        referer_class,
        referer_name,
        campaign,
        count(*) as view_count
    from {{ ref('int_released_views') }}
    where outcome = 'published'
    group by all

)

select
    buckets.period_start,
    {%- for field in fixed_fields() + hideable_fields() | list %}
        buckets.{{ field }},
    {%- endfor %}
    counts.page_title,
    counts.referer_class,
    counts.referer_name,
    counts.campaign,
    counts.view_count
from counts
inner join {{ ref('int_released_buckets') }} as buckets using (release, bucket_key)
