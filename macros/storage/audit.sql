{#- Run the gate's own tests on a model's staged rows, so that audit and gate are the same rules. -#}
{% macro audit(build) %}
    {% for test in datadiet.call_python('tests', [build, builtins.ref]) %}
        {% set c = test.config %}
        {% set result = run_query(get_test_sql(test.query, c.fail_calc, c.warn_if, c.error_if, c.limit))[0] %}
        {% if result[2] and c.severity | lower == 'error' %}
            {% do datadiet.call_python('refuse', [test.name, result[0]], on=build) %}
        {% elif result[1] %}
            {% do log('Warning: ' ~ test.name ~ ' found ' ~ result[0] ~ ' offenders.', info=true) %}
        {% endif %}
    {% endfor %}

    {% for name, query in {
        'rollups_are_sums': datadiet.rollup_differences(model.name),
        'public_tables_show_no_protected_country': datadiet.protected_places(build.model),
        'lasting_tables_hold_no_identifier': datadiet.kept_identifiers(model.name),
    }.items() if query %}
        {% set count = run_query(datadiet.call_python('narrow', [query], on=build)) | length %}
        {% if count %}
            {% do datadiet.call_python('refuse', [name, count], on=build) %}
        {% endif %}
    {% endfor %}
{% endmacro %}
