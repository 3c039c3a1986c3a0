{% macro call_python(method, arguments=[], on=none) %}
    {#- The engine adds `adapter.datadiet` when its first connection opens. -#}
    {% if adapter.datadiet is not defined %}
        {% do run_query('select 1') %}
    {% endif %}
    {% do return(adapter.datadiet(on, method, *arguments)) %}
{% endmacro %}


{% macro release_number(release_model) -%}
    cast({{ call_python('release_number', [release_model]) if execute else 0 }} as int)
{%- endmacro %}
