{#-
    Fails for each page that lacks a cell for some unprotected country, or has a further one, and
    for each page that should have had cells and has none. Leaving a cell out would tell as much as
    a count. Once a supplement has added views, it is no longer known which pages were due.
-#}
{% test every_cell_has_noise(model, countries, page_views, views_over) %}

{%- set project, page_title = datadiet.hide_forgotten(['project', 'page_title']) %}

with drawn_pages as (

    select
        cast(period_start as date) as day,
        project,
        page_title,
        public_view_count,
        protected_countries,
        count(*) as cell_count,
        count(distinct case
            when listed.listed_code is not null and not contains(protected_countries, country_code)
                then country_code
        end) as country_count
    from {{ model }}
    left join (select country_code as listed_code from {{ countries }}) as listed
        on country_code = listed.listed_code
    group by all

),

draws as (

    select day, public_view_count, protected_countries, count(*) as due_country_count
    from (select distinct day, public_view_count, protected_countries from drawn_pages) as days
    inner join {{ countries }} on not contains(protected_countries, country_code)
    group by all

),

public_pages as (

    select
        day,
        project,
        page_title,
        sum(view_count) as view_count,
        sum(sum(view_count)) over (partition by day) as public_view_count
    from {{ page_views }}
    semi join draws using (day)
    where agent_type = 'user'
    group by day, project, page_title

)

select day
from drawn_pages
left join draws using (day, public_view_count, protected_countries)
where cell_count != country_count or country_count != coalesce(due_country_count, 0)

union all

select day
from public_pages
semi join draws using (day, public_view_count)
anti join (
    select day, {{ project }} as project, {{ page_title }} as page_title from drawn_pages
) as drawn using (day, project, page_title)
where
    view_count > {{ views_over }}
    and 'Redacted' not in (project, page_title)
    and page_title not like '%/*'

{% endtest %}
