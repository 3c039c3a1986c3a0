{#-
    The one statement of the fields that describe a request's reader. Those of a pack travel as one
    text, in this order, so a new field goes last in its pack. A hierarchy is hidden from its deep end.
-#}
{% macro request_fields() %}
    {% do return({
        'country_code': {'pack': 'geography', 'hierarchy': 'geography', 'depth': 2},
        'continent': {'pack': 'geography', 'hierarchy': 'geography', 'depth': 1},
        'country': {'pack': 'geography', 'hierarchy': 'geography', 'depth': 2},
        'subdivision': {'pack': 'geography', 'hierarchy': 'geography', 'depth': 3},
        'city': {'pack': 'geography', 'hierarchy': 'geography', 'depth': 4},
        'os_family': {'pack': 'software', 'hierarchy': 'os', 'depth': 1},
        'os_major': {'pack': 'software', 'hierarchy': 'os', 'depth': 2},
        'os_minor': {'pack': 'software', 'hierarchy': 'os', 'depth': 3},
        'browser_family': {'pack': 'software', 'hierarchy': 'browser', 'depth': 1},
        'browser_major': {'pack': 'software', 'hierarchy': 'browser', 'depth': 2},
        'app_version': {'pack': 'software', 'hierarchy': 'app', 'depth': 1},
        'device_family': {'pack': 'software', 'hierarchy': 'device', 'depth': 1},
        'zero_carrier': {'pack': none, 'hierarchy': 'carrier', 'depth': 1},
    }) %}
{% endmacro %}


{#- The fields of a fingerprint bucket. A hierarchy is hidden from the right. -#}
{% macro fixed_fields() %}
    {% do return(['project', 'language_variant', 'access_method', 'agent_type']) %}
{% endmacro %}


{#- Each field that may be hidden: its hierarchy, and how deep a pattern must go to show it. -#}
{% macro hideable_fields(side=none) %}
    {% set place = {
        'continent': ('geography', 1),
        'country': ('geography', 2),
        'country_code': ('geography', 2),
        'subdivision': ('geography', 3),
        'city': ('geography', 4),
    } %}
    {% set client = {
        'os_family': ('os', 1),
        'os_major': ('os', 2),
        'os_minor': ('os', 3),
        'browser_family': ('browser', 1),
        'browser_major': ('browser', 2),
        'device_family': ('device', 1),
        'app_version': ('app', 1),
        'zero_carrier': ('carrier', 1),
    } %}
    {% do return({'place': place, 'client': client}.get(side) or dict(place, **client)) %}
{% endmacro %}


{#- A field as a row of `generalization_patterns` shows it. -#}
{% macro shown(field) -%}
    {%- set hierarchy, depth = hideable_fields()[field] -%}
    if({{ hierarchy }}_depth >= {{ depth }}, {{ field }}, 'Redacted')
{%- endmacro %}


{#-
    A bucket has two sides: its place, with the fields that are never hidden, and its client.
    Each has few distinct values, so strings are handled there and buckets are pairs of keys.
-#}
{% macro side_columns(side) %}
    {% set place = fixed_fields() + ['geography'] %}
    {% do return(['period_start'] + (place if side == 'place' else ['software', 'zero_carrier'])) %}
{% endmacro %}


{% macro shown_key(side) %}
    {% set columns = ['period_start'] + (fixed_fields() if side == 'place' else []) %}
    {% for field in hideable_fields(side) %}
        {% do columns.append(shown(field)) %}
    {% endfor %}
    {% do return(hash_key(columns)) %}
{% endmacro %}


{% macro key_columns(half) %}
    {% do return(side_columns(half)) %}
{% endmacro %}
