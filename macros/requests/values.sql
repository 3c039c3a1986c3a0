{#- Plain IPv4, nearly every request, never leaves SQL. Spark calls a Python function for every
    row, whichever branch it takes, so here and below the others pass it NULL. -#}
{% macro canonical_ip(client) -%}
    {%- set octet = '(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])' -%}
    {%- set is_plain = matches(client, '^(' ~ octet ~ '[.]){3}' ~ octet ~ '$') ~ ' and ' ~ client ~ " != '0.0.0.0'" -%}
    case
        when {{ is_plain }} then {{ client }}
        else canonical_ip(case when not ({{ is_plain }}) then {{ client }} end)
    end
{%- endmacro %}


{% macro percent_decoded(text) -%}
    {%- set is_escaped = 'contains(' ~ text ~ ", '%') or contains(" ~ text ~ ', ' ~ literal('\\') ~ ')' -%}
    case
        when {{ is_escaped }}
            then coalesce(
                {{ quickly_decoded(text) }},
                percent_decode(case when {{ is_escaped }} then {{ text }} end)
            )
        else {{ text }}
    end
{%- endmacro %}


{#- The last value of a key in the column `x_analytics`, which reads `;key=value;key=value`. -#}
{% macro analytics_value(key) -%}
    case
        when contains(x_analytics, ';{{ key }}=')
            then split_part(split_part(x_analytics, ';{{ key }}=', -1), ';', 1)
    end
{%- endmacro %}


{% macro cookie_date(text) -%}
    cast(case length({{ text }})
        when 11 then {{ datadiet.parse_time(text, 'cookie') }}
        when 10 then case
            when {{ datadiet.matches(text, '^[0-9]{4}-[0-9]{2}-[0-9]{2}$') }} then try_cast({{ text }} as date)
        end
    end as date)
{%- endmacro %}


{#- A time that can be believed: not before the web, and at most a day ahead. -#}
{% macro is_plausible_time(moment) -%}
    {%- set latest = run_started_at + modules.datetime.timedelta(days=1) -%}
    {{ moment }} between timestamp '1990-01-01' and timestamp '{{ latest.strftime("%Y-%m-%d %H:%M:%S") }}'
{%- endmacro %}


{#- An error that a site's owner can mend: a missing page, or a failure of the server. -#}
{% macro is_error(status) -%}
    ({{ status }} in (404, 410) or {{ status }} >= 500)
{%- endmacro %}


{% macro app_install_id(from_header, query) -%}
    coalesce(
        {{ from_header }},
        case
            when contains({{ query }}, 'appInstallID=') then regexp_extract({{ query }}, 'appInstallID=([^&]*)', 1)
        end
    )
{%- endmacro %}
