{#- Fails for each address that counts for too many pages of a day, or twice for one. -#}
{% test contributions_are_bounded(model, at_most) %}

with pages as (

    select period_start, ip, count(*) as row_count
    from {{ model }}
    group by period_start, ip, project, page_title

)

select period_start
from pages
group by period_start, ip
having count(*) > {{ at_most }} or max(row_count) > 1

{% endtest %}
