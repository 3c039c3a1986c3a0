{% macro event_time(text) -%}
    case
        when substr({{ text }}, 5, 1) = '-' then {{ parse_time(text, 'iso') }}
        when {{ matches(text, '^(19|20)[0-9]{12}$') }} then try_cast(
            substr({{ text }}, 1, 4) || '-' || substr({{ text }}, 5, 2) || '-' || substr({{ text }}, 7, 2) || ' '
            || substr({{ text }}, 9, 2) || ':' || substr({{ text }}, 11, 2) || ':' || substr({{ text }}, 13, 2)
            as timestamp
        )
        {#- Seconds since 1970 are the first ten digits, also of milli-, micro- and nanoseconds. #}
        when {{ matches(text, '^[0-9]{10}([0-9]{3}){0,3}([.][0-9]+)?$') }}
            then {{ parse_time('substr(' ~ text ~ ', 1, 10)', 'seconds') }}
    end
{%- endmacro %}
