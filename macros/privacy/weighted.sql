{% macro weighted(measures, sign, columns) -%}
    {%- for measure in measures %}
        cast({{ datadiet.hash_key(columns) }} as decimal(20, 0))
        * cast({{ sign }} * {{ measure }} as decimal(17, 0)) as {{ measure }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
