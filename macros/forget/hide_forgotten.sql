{% macro hide_forgotten(columns) %}
    {#- A project that only borrows the generic tests has no home, and so has forgotten nothing. -#}
    {% set has_home = execute and target.profile_name == 'datadiet' %}
    {% do return(datadiet.call_python('hide_forgotten', [columns | list]) if has_home else columns) %}
{% endmacro %}
