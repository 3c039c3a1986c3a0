{#- Rules in a seed become constants in the SQL, which cost a request far less than a join. -#}
{% macro seed_rows(name) %}
    {% set seed = ref(name) %}
    {% do return(run_query('select * from ' ~ seed).rows | list if execute else []) %}
{% endmacro %}
