{#- Fails where a value shows although one above it in its hierarchy is hidden. -#}
{% test hidden_with_parent(model, hierarchies=none, hidden='Redacted') %}

{%- set pairs = [] %}
{%- for hierarchy in hierarchies or [['country', 'country_code']] %}
    {%- do pairs.extend(zip(hierarchy, hierarchy[1:])) %}
{%- endfor %}
{%- for field in (datadiet.request_fields() if hierarchies is none else []) %}
    {%- for parent in datadiet.parent_fields(field) %}{% do pairs.append((parent, field)) %}{% endfor %}
{%- endfor %}

select 1 as offence
from {{ model }}
where false
{%- for parent, child in pairs %}
    or ({{ parent }} = '{{ hidden }}' and {{ child }} != '{{ hidden }}')
{%- endfor %}

{% endtest %}
