{% macro protected_country_codes() %}
    {% set chosen = var('protected_countries', none) %}
    {% if chosen not in (none, '') %}
        {% do return(chosen | map('upper') | list) %}
    {% endif %}
    {#- The seed goes by its name, as audits call this for models that may have no `ref()` to it. -#}
    {% set seed = 'select country_code from ' ~ target.schema ~ '.protected_countries' %}
    {% do return(run_query(seed).columns[0].values() | list if execute else []) %}
{% endmacro %}


{% macro is_protected(country_code='country_code') -%}
    {%- set codes = datadiet.protected_country_codes() -%}
    {%- if codes -%}
        {{ country_code }} in ('{{ codes | join("', '") }}')
    {%- else -%}
        false
    {%- endif -%}
{%- endmacro %}


{#- A country that was too rare to show may be a protected one, so its continent goes as well. -#}
{% macro unless_protected(place, country_code='country_code') -%}
    {%- set codes = datadiet.protected_country_codes() -%}
    {%- if codes -%}
        if({{ country_code }} in ('Redacted', '{{ codes | join("', '") }}'), 'Redacted', {{ place }})
    {%- else -%}
        {{ place }}
    {%- endif -%}
{%- endmacro %}


{% macro public_places() %}
    {% set tables = {} %}
    {% for node in (graph.nodes.values() if execute else []) if node.config.meta.get('zone') == 'public' %}
        {% set columns = node.columns.values() | list %}
        {% set places = columns | selectattr('config.meta.kind', 'eq', 'place') | map(attribute='name') | list %}
        {% set periods = columns | selectattr('config.meta.kind', 'eq', 'period') | map(attribute='name') | list %}
        {% if places %}
            {% do tables.update({node.name: {
                'relation': node.schema ~ '.' ~ node.name, 'places': places, 'period': periods[0] if periods else none,
            } }) %}
        {% endif %}
    {% endfor %}
    {% do return(tables) %}
{% endmacro %}
