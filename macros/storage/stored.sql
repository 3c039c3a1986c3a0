{#-
    Stage, audit, and only then move into place. A model is written for its whole table; here its
    parents are narrowed to the periods that it has yet to do, which makes every model incremental.
-#}
{% materialization stored, default, supported_languages=['sql', 'python'] %}
    {% set run = datadiet.call_python('current_run') %}
    {% set done = [] %}

    {#- One build does all periods, but for undated rows, which take one for each day of loads. -#}
    {% for _ in range(1000) %}
        {% set build = datadiet.call_python('start', [model.name, compiled_code], on=run) %}
        {% if not build %}
            {% break %}
        {% endif %}

        {% if model.language == 'python' %}
            {% set rows = datadiet.call_python('rows', ['python_rows'], on=build) %}
            {% call statement('main', language='python', auto_begin=false) -%}
{{ datadiet.call_python('narrow', [compiled_code, 'python'], on=build) }}

{{ adapter.dispatch('stage_python_rows', 'datadiet')(rows, build.folder(), build.layout) }}
            {%- endcall %}
        {% else %}
            {% do datadiet.stage_rows(build) %}
        {% endif %}
        {% do datadiet.call_python('check_contract', on=build) %}
        {% if build.model.storage == 'ingest' %}
            {% do datadiet.drop_copies(build) %}
        {% endif %}
        {% do datadiet.audit(build) %}
        {% do datadiet.call_python('commit', [build], on=run) %}
        {% do done.extend(build.job.writes) %}
    {% endfor %}

    {% do datadiet.call_python('finish', [model.name], on=run) %}
    {% do store_raw_result('main', (done | length) ~ ' new' if done else 'up to date', 'OK', none) %}
    {% do return({'relations': []}) %}
{% endmaterialization %}


{% macro stage_rows(build) %}
    {% set condition = build.model.meta.get('repeat_while') %}
    {% set condition = context[condition]() if condition else none %}
    {% for number in range(1, 1000 if condition else 2) %}
        {% if condition %}
            {% set query = datadiet.call_python('narrow', [condition], on=build) %}
            {% if not run_query(query | replace(datadiet.pass_number(), number) ~ '\nlimit 1') | length %}
                {% break %}
            {% endif %}
        {% endif %}
        {% set code = compiled_code | replace(datadiet.pass_number(), number) %}
        {% set rows = datadiet.call_python('query', [code], on=build) %}
        {% call statement('main', auto_begin=false) -%}
            {{ datadiet.write_parquet(rows, build.folder(number), build.layout) }}
        {%- endcall %}
    {% endfor %}
{% endmacro %}


{#- It is valid SQL as it stands, for the linter and for `dbt compile`. -#}
{% macro pass_number() -%}
    (1 /* pass */)
{%- endmacro %}
