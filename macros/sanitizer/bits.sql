{#-
    One row for each value of a half, with the bits of each field: -log2(its views / its parent's).
    For each depth of a hierarchy it has a key for what shows, and the cost of hiding the rest. Costs
    are whole thousandths of a bit, so that every engine breaks ties alike.
-#}
{% macro half_with_bits(half, requests, buckets) %}
    {%- set fields = (fixed_fields() if half == 'place' else []) + hideable_fields(half) | list %}
    with unpacked as (
        select
            *,
            {%- for name, field in request_fields().items() if field.pack in key_columns(half) %}
            {{ unpacked(field.pack, name) }} as {{ name }},
            {%- endfor %}
            {{ hash_key(key_columns(half)) }} as {{ half }}_key
        from (select distinct {{ key_columns(half) | join(', ') }} from {{ requests }}) as distinct_values
    ),

    counted as (
        select {{ half }}_key, cast(sum(view_count) as bigint) as view_count
        from {{ buckets }}
        group by {{ half }}_key
    ),

    weighed as (
        select
            period_start,
            {{ fields | join(', ') }},
            {%- for levels in hierarchies(half).values() %}
            {%- set path = ['period_start'] %}
            {%- for field in levels | sum(start=[]) if field != 'country_code' %}
            log2(
                sum(view_count) over (partition by {{ path | join(', ') }})
                {%- do path.append(field) %}
                / sum(view_count) over (partition by {{ path | join(', ') }})
            ) as {{ field }}_bits,
            {%- endfor %}
            {%- endfor %}
            view_count,
            {{ half }}_key
        from unpacked
        inner join counted using ({{ half }}_key)
    )

    select
        *,
        {%- for hierarchy, levels in hierarchies(half).items() %}
        {%- for _ in levels %}
        {%- set hidden = levels[loop.index0:] | sum(start=[]) | reject('eq', 'country_code') %}
        cast(round(1000 * ({{ hidden | join('_bits + ') }}_bits)) as int) as {{ hierarchy }}_cost_{{ loop.index0 }},
        {{ hash_key(levels[:loop.index] | sum(start=[])) }} as {{ hierarchy }}_key_{{ loop.index }},
        {%- endfor %}
        {%- endfor %}
        {%- if half == 'place' %}
        {{ hash_key(['period_start'] + fixed_fields()) }} as fixed_key,
        {%- endif %}
        {{ lasting_key(fields) }} as {{ half }}_digest
    from weighed
{% endmacro %}


{#- The key of the merged bucket that a row of `generalization_patterns` makes of a place and a client. -#}
{% macro merged_key() %}
    {%- set keys = ['fixed_key'] %}
    {%- for hierarchy, levels in hierarchies().items() %}
        {%- set key -%}
            case {{ hierarchy }}_depth
            {%- for _ in levels %} when {{ loop.index }} then {{ hierarchy }}_key_{{ loop.index }}{% endfor %} else 0 end
        {%- endset %}
        {%- do keys.append(key) %}
    {%- endfor %}
    {{- quick_key(keys) -}}
{% endmacro %}


{#- What that row costs each of their views. -#}
{% macro cost_of_hiding() -%}
    1000 * extra_bits
    {%- for hierarchy, levels in hierarchies().items() %}
    + case {{ hierarchy }}_depth
    {%- for _ in levels %} when {{ loop.index0 }} then {{ hierarchy }}_cost_{{ loop.index0 }}{% endfor %} else 0 end
    {%- endfor %}
{%- endmacro %}
