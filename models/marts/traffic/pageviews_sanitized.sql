-- One row for each safe bucket, page, referrer and campaign. It comes after the accounting, so that
-- no stopped run leaves published views that nothing accounts for.
-- depends_on: {{ ref('request_accounting') }}
{%- set fields = bucket_columns() %}

-- Two buckets can read alike, where one hides a value that the other had as unknown text.
with alike as (

    select
        release,
        bucket_key,
        min(bucket_key) over (partition by release, {{ hash_key(fields) }}) as first_key
    from {{ ref('int_released_buckets') }}

),

twins as (

    select * from alike
    where first_key != bucket_key

),

counts as (

    select
        coalesce(twins.first_key, bucket_key) as bucket_key,
        release,
        if(shows_title, page, coalesce(folder, 'Redacted')) as page_title,
        referer_class,
        referer_name,
        campaign,
        count(*) as view_count
    from {{ ref('int_released_views') }}
    left join twins using (release, bucket_key)
    where outcome = 'published'
    group by all

)

select
    {%- for field in fields %}
        buckets.{{ field }},
    {%- endfor %}
    counts.page_title,
    counts.referer_class,
    counts.referer_name,
    counts.campaign,
    counts.view_count
from counts
inner join {{ ref('int_released_buckets') }} as buckets using (release, bucket_key)
