{#-
    Fails for each row whose country is unlisted, or whose page the public table does not
    show with enough views that day. What was forgotten reads `Redacted`, and tells nothing.
-#}
{% test keys_are_public(model, countries, page_views, views_over) %}

with public_pages as (

    select day, project, page_title
    from {{ page_views }}
    semi join {{ model }} as published using (day, project, page_title)
    where agent_type = 'user' and page_title not like '%/*'
    group by day, project, page_title
    having sum(view_count) > {{ views_over }}

)

select day
from {{ model }}
anti join public_pages using (day, project, page_title)

union all

select day
from {{ model }}
anti join {{ countries }} using (country_code)
where country_code != 'Redacted'

{% endtest %}
