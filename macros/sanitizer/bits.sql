{#- One row for each value of a side, with the bits of each field: -log2(its views / its parent's). -#}
{% macro side_with_bits(side, requests, buckets) %}
    {%- set fields = hideable_fields(side) %}
    {%- set pack = 'geography' if side == 'place' else 'software' %}
    {%- set columns = ['period_start'] + (fixed_fields() if side == 'place' else []) + fields | list %}
    select
        {{ columns | join(', ') }},
        {%- for field, (hierarchy, depth) in fields.items() if field != 'country_code' %}
        {%- set path = ['period_start'] %}
        {%- for other, (its_hierarchy, its_depth) in fields.items() %}
            {%- if its_hierarchy == hierarchy and its_depth < depth %}{% do path.append(other) %}{% endif %}
        {%- endfor %}
        log2(
            sum(view_count) over (partition by {{ path | join(', ') }})
            / sum(view_count) over (partition by {{ (path + [field]) | join(', ') }})
        ) as {{ field }}_bits,
        {%- endfor %}
        view_count,
        {{ side }}_key
    from (
        select
            *,
            {%- for field in packed_fields(pack) %}
            {{ unpacked(pack, field) }} as {{ field }},
            {%- endfor %}
            {{ hash_key(side_columns(side)) }} as {{ side }}_key
        from (select distinct {{ side_columns(side) | join(', ') }} from {{ requests }}) as side_values
    ) as keyed
    inner join (
        select {{ side }}_key, cast(sum(view_count) as bigint) as view_count
        from {{ buckets }}
        group by {{ side }}_key
    ) as counted using ({{ side }}_key)
{% endmacro %}


{#-
    What a pattern costs one side, in whole thousandths of a bit so that every engine breaks ties
    alike. Continent and country count double: analysts miss them most.
-#}
{% macro cost_of_hiding(side) -%}
    cast(round(1000 * (
        {%- for field, (hierarchy, depth) in hideable_fields(side).items() if field != 'country_code' %}
        {{ '+' if not loop.first }} if({{ hierarchy }}_depth < {{ depth }}, {{ field }}_bits, 0)
        {{- ' * 2' if field in ('continent', 'country') }}
        {%- endfor %}
    )) as bigint)
{%- endmacro %}
