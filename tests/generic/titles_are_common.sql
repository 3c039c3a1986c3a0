{#- Holds releases of format 1 to their own rule: a title is listed, or enough addresses viewed it. -#}
{% test titles_are_common(model) %}

{#- Whether a title was listed is on record only as the release's verdict. -#}
{%- set was_listed = "public_pages is not null or is_wikimedia" %}

select count(*) as view_count
from {{ model }}
where
    is_format_1
    and outcome != 'wrong_ip'
    and shows_title
    and not ({{ threshold(is_listed_page('page', 'is_wikimedia'), was_listed) }})
group by period_start, release, project, page
having
    count(distinct case when agent_type != 'spider' then network end)
    < max({{ threshold(var('min_page_ips'), 'min_page_ips') }})

{% endtest %}
