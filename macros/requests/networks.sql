{#- One household or mail scanner has several addresses, but seldom several networks. -#}
{% macro network(ip) -%}
    case
        when {{ is_cdn_edge(ip) }}
            then case
                {%- for cdn, rows in seed_rows('cdn_ranges') | groupby('cdn') %}
                when {{ is_in_ranges(ip, rows | map(attribute='address_range') | list) }} then {{ literal(cdn) }}
                {%- else %}
                when false then ''
                {%- endfor %}
            end
        else coalesce(
            {{ ipv4_network(ip) }},
            case
                when {{ ip }} like '%/64' then {{ ipv6_network(ip) }}
                {#- A logged host name stands for all the machines of its domain. #}
                when {{ ip }} like '%.%.%' then substr({{ ip }}, instr({{ ip }}, '.'))
                else {{ ip }}
            end
        )
    end
{%- endmacro %}


{#- Whole octets are cut from the text, which is the quickest way. -#}
{% macro ipv4_network(ip) -%}
    {%- set octets, bits = var('ipv4_prefix') // 8, var('ipv4_prefix') % 8 -%}
    nullif(regexp_extract({{ ip }}, '^{{ '[0-9]+[.]' * octets if octets < 4 else '[0-9.]+$' }}', 0), '')
    {%- if bits %}
        || cast(try_cast(split_part({{ ip }}, '.', {{ octets + 1 }}) as int) & {{ 256 - 2 ** (8 - bits) }} as string)
    {%- endif %}
{%- endmacro %}


{#- Whole groups stay as they are spelled, and a last part of one becomes a decimal number. -#}
{% macro ipv6_network(ip) -%}
    {%- for start in range(0, var('ipv6_prefix'), 16) -%}
        {%- set group = "coalesce(nullif(split_part(split_part(" ~ ip ~ ", '::', 1), ':', " ~ loop.index ~ "), ''), '0')" -%}
        {%- set spare_bits = start + 16 - var('ipv6_prefix') -%}
        {%- if spare_bits > 0 -%}
            cast({{ hex_to_int(group) }} & {{ 65536 - 2 ** spare_bits }} as string)
        {%- else -%}
            {{ group }}
        {%- endif %} || ':'{{ ' || ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{% macro is_in_ranges(ip, ranges) -%}
    {%- if ranges and execute -%}
        {{ matches(ip, '^(?:' ~ call_python('python_udfs.functions.ranges:range_pattern', [ranges]) ~ ')') }}
    {%- else -%}
        false
    {%- endif -%}
{%- endmacro %}


{% macro is_cdn_edge(ip) -%}
    {{ is_in_ranges(ip, seed_rows('cdn_ranges') | map(attribute='address_range') | list) }}
{%- endmacro %}


{% macro is_ignored(ip) -%}
    {%- set given = var('ignored_networks', none) or [] -%}
    {%- set ranges = [given] if given is string else given -%}
    {{ 'coalesce(' ~ is_in_ranges(ip, ranges) ~ ', false)' if ranges else 'false' }}
{%- endmacro %}
