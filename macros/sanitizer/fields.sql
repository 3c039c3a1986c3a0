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


{#- The fields of a fingerprint bucket that are never hidden. -#}
{% macro fixed_fields() %}
    {% do return(['project', 'language_variant', 'agent_type']) %}
{% endmacro %}


{#-
    A bucket has two halves: its place, with the fields that are never hidden, and its client.
    Each has few distinct values, so texts are handled there and a bucket is a pair of keys.
-#}
{% macro key_columns(half) %}
    {% do return(['period_start'] + {
        'place': ['project', 'language_variant', 'access_method', 'agent_type', 'geography'],
        'client': ['software', 'zero_carrier'],
    }[half]) %}
{% endmacro %}


{#- Each field that may be hidden: its hierarchy, and how deep a pattern must go to show it. -#}
{% macro hideable_fields(half=none) %}
    {% set fields = {} if half == 'client' else {'access_method': ('access', 1)} %}
    {% for name, field in request_fields().items() if not half or (field.pack or name) in key_columns(half) %}
        {% do fields.update({name: (field.hierarchy, field.depth)}) %}
    {% endfor %}
    {% do return(fields) %}
{% endmacro %}


{#- Each hierarchy, with a list of fields for each of its levels. -#}
{% macro hierarchies(half=none) %}
    {% set found = {} %}
    {% for name, (hierarchy, depth) in hideable_fields(half).items() %}
        {% do found.setdefault(hierarchy, {}).setdefault(depth, []).append(name) %}
    {% endfor %}
    {% for hierarchy, levels in found.items() %}
        {% do found.update({hierarchy: levels | dictsort | map('last') | list}) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{#- A field as a row of `generalization_patterns` shows it. -#}
{% macro shown(field) -%}
    {%- set hierarchy, depth = hideable_fields()[field] -%}
    if({{ hierarchy }}_depth >= {{ depth }}, {{ field }}, 'Redacted')
{%- endmacro %}
