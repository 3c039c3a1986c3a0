-- Each rollup is exactly a sum over the released table.
{%- set rollups = {
    'page': ['page_title'],
    'country': ['access_method', 'continent', 'country', 'country_code'],
    'browser': ['access_method', 'os_family', 'browser_family', 'browser_major'],
} %}
{%- set released = 'select *, cast(period_start as date) as day from '
    ~ ref('pageviews_sanitized') %}

{% for name, columns in rollups.items() %}
    select '{{ name }}' as rollup_name
    from ({{ test_equals_private_rows(
        ref('pageviews_by_' ~ name ~ '_daily'),
        released,
        ['day', 'project', 'agent_type'] + columns,
        ['view_count'],
        period='day',
    ) }}) as differences
    {{ 'union all' if not loop.last }}
{% endfor %}
