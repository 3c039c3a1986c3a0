{% macro parent_fields(field) %}
    {% set fields, parents = datadiet.request_fields(), [] %}
    {% for name, other in fields.items() %}
        {% if other.hierarchy == fields[field].hierarchy and other.depth < fields[field].depth %}
            {% do parents.append(name) %}
        {% endif %}
    {% endfor %}
    {% do return(parents) %}
{% endmacro %}


{% macro hidden_with_parents(field) -%}
    if('Redacted' in ({{ (parent_fields(field) + [field]) | join(', ') }}), 'Redacted', {{ field }})
{%- endmacro %}


{% macro bucket_columns() %}
    {% do return(['period_start'] + datadiet.fixed_fields() + datadiet.hideable_fields() | list) %}
{% endmacro %}
