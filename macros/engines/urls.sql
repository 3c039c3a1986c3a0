{% macro quickly_decoded(text) %}
    {%- do return(adapter.dispatch('quickly_decoded', 'datadiet')(text)) -%}
{% endmacro %}

{#- Only for well-formed escapes, where it agrees with `percent_decode`. It raises on bytes that are not UTF-8. -#}
{% macro duckdb__quickly_decoded(text) -%}
    case when regexp_full_match({{ text }}, '([^%\\]|%[0-9a-fA-F]{2})*') then try(url_decode({{ text }})) end
{%- endmacro %}

{#- Spark calls Python for every row anyway. -#}
{% macro spark__quickly_decoded(text) -%}
    cast(null as string)
{%- endmacro %}
