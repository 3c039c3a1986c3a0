{#-
    Stage, audit, and only then move into place. A model is written for its whole table; here its
    parents are narrowed to the periods that it has yet to do, which makes every model incremental.
-#}
{% materialization stored, default, supported_languages=['sql', 'python'] %}
    {% set run = call_python('current_run') %}
    {% set done = [] %}

    {#- A pass takes one part of each period. More passes are needed only to catch up after a crash. -#}
    {% for _ in range(10000) %}
        {% set build = call_python('start', [model.name], on=run) %}
        {% if not build %}
            {% break %}
        {% endif %}

        {% set code = call_python('narrow', [compiled_code, model.language], on=build) %}
        {% call statement('main', language=model.language, auto_begin=false) -%}
            {{ stage_rows(code, build) }}
        {%- endcall %}

        {% do call_python('check_contract', on=build) %}
        {% if model.config.meta.storage == 'ingest' %}
            {% do drop_copies(build) %}
        {% endif %}
        {% do audit(build) %}
        {% do call_python('commit', on=build) %}

        {% do done.extend(build.job.writes) %}
        {% if model.config.meta.storage not in ('follow', 'refresh', 'edit_counts') %}
            {% break %}
        {% endif %}
    {% endfor %}

    {% do call_python('finish', [model.name], on=run) %}
    {% do store_raw_result('main', (done | length) ~ ' new' if done else 'up to date', 'OK', none) %}
    {% do return({'relations': []}) %}
{% endmaterialization %}


{% macro stage_rows(code, build) -%}
    {%- if model.language == 'python' -%}
{{ code }}

{{ adapter.dispatch('stage_python_rows', 'datadiet')(build) }}
    {%- else -%}
        {{ write_parquet('(\n' ~ code ~ '\n)', build.stage, build.layout) }}
    {%- endif -%}
{%- endmacro %}
