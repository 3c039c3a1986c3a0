{#- Fails for each title that shows although it is not public and too few people viewed it. -#}
{% test titles_are_common(model) %}

{#- Whether a title was public anyway is on record only as the release's verdict. -#}
{%- set was_public = "public_pages is not null or is_wikimedia" %}

select count(*) as view_count
from {{ model }}
where
    outcome != 'wrong_ip'
    and shows_title
    and not ({{ threshold(is_public_page('page', 'is_wikimedia'), was_public) }})
group by period_start, release, project, page
having
    count(distinct case when not is_spider then ip end)
    < max({{ threshold(var('min_page_ips'), 'min_page_ips') }})

{% endtest %}
