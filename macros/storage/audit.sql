{#- Run the model's own data tests on its staged rows, so that audit and gate are the same rules. -#}
{% macro audit(build) %}
    {% for test in build.model.tests %}
        {% set arguments = {'model': this} %}
        {% for name, value in test.test_metadata.kwargs.items() if name != 'model' %}
            {% set is_ref = value is string and value.startswith('ref(') %}
            {% set value = '{{ ' ~ value ~ ' }}' if is_ref else value %}
            {% do arguments.update({name: render(value) if value is string else value}) %}
        {% endfor %}
        {% set offenders = context['test_' ~ test.test_metadata.name](**arguments) %}
        {% set query = 'select count(*) from (\n' ~ offenders ~ '\n) as offenders' %}
        {% set count = run_query(call_python('narrow', [query], on=build))[0][0] %}
        {% if count %}
            {% do call_python('refuse', [test.name, count], on=build) %}
        {% endif %}
    {% endfor %}
{% endmacro %}
