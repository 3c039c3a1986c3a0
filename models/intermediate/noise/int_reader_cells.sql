-- One row for each cell that gets noise, empty ones too. Which cells there are follows from a
-- public table and a list, so it says nothing about any reader.
with page_views as (

    select
        cast(day as timestamp) as period_start,
        project,
        page_title,
        sum(view_count) as view_count
    from {{ ref('pageviews_by_page_daily') }}
    where agent_type = 'user'
    group by all

),

day_views as (

    select
        period_start,
        cast(sum(view_count) as bigint) as public_view_count
    from page_views
    group by period_start

),

pages as (

    select * from page_views
    where
        view_count > 150
        and project != 'Redacted'
        and page_title != 'Redacted'
        and page_title not like '%/*'

),

countries as (

    select
        country_code,
        {{ is_protected('country_code') }} as is_protected
    from {{ ref('countries') }}

),

protected as (

    select coalesce({{ comma_joined('array_agg(country_code)') }}, '') as protected_countries
    from countries
    where is_protected

),

readers as (

    select
        period_start,
        project,
        page_title,
        country_code,
        count(*) as reader_count
    from {{ ref('int_counted_readers') }}
    semi join pages using (period_start, project, page_title)
    group by all

)

select
    period_start,
    project,
    country_code,
    page_title,
    coalesce(readers.reader_count, 0) as true_count,
    day_views.public_view_count,
    protected.protected_countries
from pages
inner join day_views using (period_start)
cross join countries
cross join protected
left join readers using (period_start, project, page_title, country_code)
where not countries.is_protected
