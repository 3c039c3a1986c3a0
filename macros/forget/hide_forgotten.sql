{% macro hide_forgotten(columns) %}
    {#- Each test has the home's state, but a project that is only parsed or compiled has none. -#}
    {% do return(datadiet.call_python('hide_forgotten', [columns | list]) if execute else columns) %}
{% endmacro %}
