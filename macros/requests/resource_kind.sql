{#-
    What was asked for, by the seed `not_pages`. It reads the columns that `resource_clues` gives.
    A served page that says that it is HTML is one, whatever its name ends in.
-#}
{% macro resource_kind() %}
    {%- set rules = seed_rows('not_pages') %}
    {%- set path_patterns = rules | selectattr('matched_on', 'eq', 'path') | map(attribute='pattern') %}
    {%- set own = var('not_pages', none) %}
    {%- set is_excluded = matches('path', own) ~ ' or ' ~ matches('path || query', own) if own else 'false' %}
    {%- set file_suffix = '^([a-z][a-z0-9]{0,4}|geojson|properties)$' %}
    {%- set page_suffixes = "'html', 'htm', 'shtml', 'shtm', 'xhtml', 'php', 'php3', 'php4', 'php5', 'php7', 'phtml', 'asp', "
        ~ "'aspx', 'jsp', 'jspx', 'jspa', 'jsf', 'cfm', 'cgi', 'do', 'action'" %}
    case
        when lower_path not like '/%' then 'other'
        {#- These two branches only save work: most requests are plain assets or plain pages. #}
        when {{ fits_any(rules, 'asset', ['extension']) }} then 'asset'
        when
            extension in ('', 'html') and (is_html or served_type is null) and query = ''
            and status_code < 400 and not is_like_a_file
            and not {{ matches('lower_path', path_patterns | join('|')) }} and not ({{ is_excluded }})
            then 'page'
        {%- for kind in ['probe', 'asset', 'feed', 'download', 'other'] %}
        when {{ fits_any(rules, kind, ['extension', 'content_type', 'path', 'missing_path', 'query']) }}
            then '{{ kind }}'
        {%- endfor %}
        when {{ is_excluded }} then 'other'
        when served_type is not null then if(is_html, 'page', 'other')
        when is_like_a_file and not is_html then 'download'
        when extension = '' or extension in ({{ page_suffixes }}) then 'page'
        when not {{ matches('extension', file_suffix) }} then 'page'
        else 'other'
    end
{% endmacro %}


{% macro resource_clues() %}
    {%- set served_type = "case when status_code < 300 or status_code = 304 then lower(content_type) end" %}
    {{ lower_case('path') }} as lower_path,
    if(contains(path, '.'), {{ lower_case("split_part(path, '.', -1)") }}, '') as extension,
    {{ served_type }} as served_type,
    coalesce(
        {{ served_type }} like 'text/html%' or {{ served_type }} like 'application/xhtml%',
        path like '%.html'
    ) as is_html,
    coalesce(status_code = 206 or bytes_sent > 10000000, false) as is_like_a_file
{% endmacro %}


{% macro fits_any(rules, kind, parts) -%}
    {%- set columns = {
        'content_type': 'served_type',
        'path': 'lower_path',
        'missing_path': 'case when status_code between 400 and 499 then lower_path end',
        'query': "nullif(query, '')",
    } -%}
    false
    {%- for part in parts %}
        {%- set found = rules | selectattr('resource_kind', 'eq', kind) | selectattr('matched_on', 'eq', part) %}
        {%- for unless_html, alike in found | groupby('unless_html') %}
            {%- set patterns = alike | map(attribute='pattern') %}
            or ({{ 'not is_html and ' if unless_html }}
            {%- if part == 'extension' -%}
                extension in ('{{ (patterns | join(' ')).split() | join("', '") }}')
            {%- else -%}
                {{ matches(columns[part], patterns | join('|')) }}
            {%- endif -%}
            )
        {%- endfor %}
    {%- endfor %}
{%- endmacro %}
