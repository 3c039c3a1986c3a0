{#- Plain IPv4, nearly every request, never leaves SQL. -#}
{% macro canonical_ip(client) -%}
    {%- set octet = '(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])' -%}
    case
        when {{ matches(client, '^(' ~ octet ~ '[.]){3}' ~ octet ~ '$') }} and {{ client }} != '0.0.0.0'
            then {{ client }}
        else canonical_ip({{ client }})
    end
{%- endmacro %}


{% macro percent_decoded(text) -%}
    case
        when contains({{ text }}, '%') or contains({{ text }}, {{ literal('\\') }})
            then percent_decode({{ text }})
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


{% macro app_install_id(from_header, query) -%}
    coalesce(
        {{ from_header }},
        case
            when contains({{ query }}, 'appInstallID=') then regexp_extract({{ query }}, 'appInstallID=([^&]*)', 1)
        end
    )
{%- endmacro %}
