{#- Fails where a release shows a client's text that is not known, or a folder that is not the page's. -#}
{% test released_text_is_known(model) %}

{%- set is_checked = "outcome = 'published' and not is_format_1" %}
{%- set was_listed = threshold(is_listed_page('page', 'is_wikimedia'), 'is_wikimedia and public_pages is null') %}
{%- set names = packed_fields('software') + ['language_variant', 'zero_carrier', 'project'] %}

{%- set buckets %}
    (
        select * from {{ ref('int_released_buckets') }} as buckets
        semi join (select distinct period_start, release from {{ model }} where {{ is_checked }}) as releases
            using (period_start, release)
    )
{%- endset %}

{%- set views %}
    (
        select
            period_start,
            project,
            if(shows_title, page, folder) as title,
            case when referer_name not in ('{{ seed_rows('referers') | map(attribute='referer_name') | join("', '") }}')
                then referer_name end as referer_name,
            campaign,
            shows_title and ({{ was_listed }}) as is_listed
        from {{ model }}
        where {{ is_checked }}
    )
{%- endset %}

select period_start from ({{ test_text_is_known(buckets, dict(zip(names, names))) }}) as names
union all
select period_start from ({{ test_text_is_known(views, {'title': 'path'}, 'not is_listed') }}) as titles
union all
select period_start
from ({{ test_text_is_known(views, {'referer_name': 'referer_name', 'campaign': 'campaign'}) }}) as sources
union all
select period_start from {{ model }}
where folder is not null and left(page || '/', length(folder) - 1) || '*' != folder

{% endtest %}
