{#- Few values are padded, and looking is much cheaper than trimming. -#}
{% macro unpadded(text) -%}
    {%- set padding = ' \t"\u00a0' -%}
    case
        when
            {%- for mark in padding %}
            {{ 'or' if not loop.first }} {{ text }} like '{{ mark }}%' or {{ text }} like '%{{ mark }}'
            {%- endfor %}
            then trim(both {{ literal(padding) }} from {{ text }})
        else {{ text }}
    end
{%- endmacro %}


{#- A date alone is not read: every device would seem to live for an instant. -#}
{% macro visit_time(text) -%}
    {%- set number = 'try_cast(' ~ text ~ ' as double)' -%}
    {%- set per_second -%}
        case when {{ number }} < 1e11 then 1 when {{ number }} < 1e14 then 1e3 when {{ number }} < 1e17 then 1e6 else 1e9 end
    {%- endset -%}
    case
        when contains({{ text }}, ':') then {{ parse_time(text, 'iso') }}
        else {{ parse_time(number ~ ' / ' ~ per_second, 'seconds') }}
    end
{%- endmacro %}


{% macro day_number(moment) -%}
    cast(floor({{ hours_since_1970(moment) }} / 24) as int)
{%- endmacro %}


{% macro second_number(moment) -%}
    (cast({{ hours_since_1970(moment) }} as bigint) * 3600 + minute({{ moment }}) * 60 + second({{ moment }}))
{%- endmacro %}


{% macro quality_thresholds(names) -%}
    select
        {%- for name in names %}
        max(case when threshold = '{{ name }}' then cast(value as double) end) as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ ref('device_quality_thresholds') }}
{%- endmacro %}


{#- An end of Wilson's 95% interval for a share. -#}
{% macro wilson_bound(hits, trials, sign) -%}
    {%- set k, n, z = 'cast(' ~ hits ~ ' as double)', 'nullif(' ~ trials ~ ', 0)', '1.96e0' -%}
    ({{ k }} + {{ z }} * {{ z }} / 2 {{ sign }} {{ z }} * sqrt({{ k }} * ({{ n }} - {{ k }}) / {{ n }} + {{ z }} * {{ z }} / 4))
    / ({{ n }} + {{ z }} * {{ z }})
{%- endmacro %}


{#- A session that began before the week brings its id into it. -#}
{% macro app_ratios() %}
    {% set sessions = 'greatest(session_count, id_count)' %}
    {% do return({
        'ids_per_session': 'cast(id_count as double) / ' ~ sessions,
        'ids_per_session_low': wilson_bound('id_count', sessions, '-'),
        'ids_per_visit': 'cast(id_count as double) / visit_count',
        'overlap': 'cast(shared_id_count as double) / id_count',
        'overlap_high': wilson_bound('shared_id_count', 'id_count', '+'),
    }) %}
{% endmacro %}
