{#- A supplement may know a text that the period's first release did not, so the last one decides. -#}
{% macro known_text(field) -%}
    (
        select period_start, project, text, max_by(shown_as, release) as shown_as
        from {{ ref('int_known_text') }}
        where field = '{{ field }}'
        group by period_start, project, text
    )
{%- endmacro %}


{% macro is_placeholder(text) -%}
    {{ text }} in ('-', 'default')
{%- endmacro %}


{% macro is_listed_page(page, is_wikimedia) -%}
    {%- set pattern = var('public_pages', none) -%}
    {%- if pattern is none -%}
        {{ is_wikimedia | lower }}
    {%- else -%}
        {{ matches(page, '^(?:' ~ pattern ~ ')$') if pattern else 'false' }}
    {%- endif -%}
{%- endmacro %}


{% macro lists_every_page() %}
    {% do return(var('site') == 'wikimedia' and var('public_pages', none) is none) %}
{% endmacro %}


{% macro is_short_version(field, text) -%}
    ({{ field }} in ('os_major', 'os_minor', 'browser_major') and {{ matches(text, '^[0-9]{1,4}$') }})
{%- endmacro %}


{% macro looks_secret(text) -%}
    {{ matches(text, secret_pattern()) }}
{%- endmacro %}


{% macro secret_pattern() -%}
    {%- set shapes = {
        'e-mail address': '[^/@]@[^/@]+[.][A-Za-z]{2}',
        'IPv4 address': '([0-9]{1,3}[.]){3}[0-9]{1,3}',
        'IPv6 address': '([0-9A-Fa-f]{1,4}:){3}|[0-9A-Fa-f]::',
        'UUID': '[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}',
        'phone or account number': '[0-9]{10}',
        'hexadecimal digits': '[0-9A-Fa-f]{12}',
        'long run with a digit': '[0-9][0-9A-Za-z]{15}|[0-9A-Za-z]{15}[0-9]',
        'longer run than a word': '[0-9A-Za-z]{40}',
        'no vowels': '[b-df-hj-np-tv-xz]{9}',
        'digits among letters': '[0-9][A-Za-z][0-9A-Za-z]{2,}[0-9][A-Za-z]|([A-Za-z][0-9]+){3}',
        'scrambled capitals': '(([0-9][A-Za-z]|[a-z][A-Z][0-9A-Z]|[A-Z][a-z][0-9A-Z]|[A-Z]{2}[a-z])[0-9A-Za-z_-]*){3}',
    } -%}
    {%- do return(shapes.values() | join('|')) -%}
{%- endmacro %}


{#-
    What each text could show as, with the `subject` that must be known for it: the text itself at
    the greatest depth and, for a path, each of its first six folders. A trailing slash is no part
    of a subject, so it does not split the evidence.
-#}
{% macro spellings(texts) %}
    select
        field,
        text,
        depth,
        if(depth = 7, field, 'folder') as subject_field,
        subject,
        if(depth = 7, text, subject || '/*') as shown_as
    from (
        select
            texts.field,
            texts.text,
            depths.depth,
            case
                when texts.field != 'path' then texts.text
                {%- for depth in range(1, 7) %}
                when depths.depth = {{ depth }} then regexp_extract(texts.text, '^((/[^/]+){ {{- depth -}} })', 1)
                {%- endfor %}
                else {{ replace_all('texts.text', '/+$', '') }}
            end as subject
        from (select distinct field, text from {{ texts }}) as texts
        cross join (values (1), (2), (3), (4), (5), (6), (7)) as depths (depth)
        where texts.field = 'path' or depths.depth = 7
    ) as subjects
    where depth = 7 or subject != ''
{% endmacro %}


{% macro software_kind(has_user_agent='user_agent is not null') -%}
    case
        when {{ has_user_agent }} or {{ unpacked('software', 'browser_family') }} != '-'
            then {{ unpacked('software', 'os_family') }} || ', ' || {{ unpacked('software', 'browser_family') }}
    end
{%- endmacro %}


{% macro needs_kinds_of_software(field) -%}
    {{ field }} in ('path', 'folder', 'project', 'referer_name', 'campaign')
{%- endmacro %}


{#- The oldest day of a retention expires before the newest is released, so it does not count. -#}
{% macro evidence_days() %}
    {% do return([1, [30, var('retention_days') | int - 1] | min] | max) %}
{% endmacro %}


{% macro is_in_window(earlier, period, days=30) -%}
    {{ earlier }} <= {{ period }}
    and {{ hours_since_1970(earlier) }}
        >= {{ hours_since_1970("date_trunc('day', " ~ period ~ ')') }} - 24 * ({{ days }} - 1)
{%- endmacro %}


{#- Twice as many as needed, so that the evidence still serves when `min_page_ips` is raised. -#}
{% macro witnesses_kept() %}
    {% do return(2 * var('min_page_ips') | int) %}
{% endmacro %}


{% macro one_column(names) -%}
    values ('{{ names | join("'), ('") }}')
{%- endmacro %}


{% macro join_known_text(rows, fields) -%}
    {%- for field in fields %}
    left join {{ known_text(field) }} as known_{{ field }}
        on {{ rows }}.period_start = known_{{ field }}.period_start and {{ rows }}.{{ field }} = known_{{ field }}.text
    {%- endfor %}
{%- endmacro %}
