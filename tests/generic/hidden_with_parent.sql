{#- Fails where a value shows although the one above it in its hierarchy is hidden. -#}
{% test hidden_with_parent(model, hierarchies, hidden='Redacted') %}

select 1 as offence
from {{ model }}
where false
{%- for hierarchy in hierarchies %}
    {%- for parent, child in zip(hierarchy, hierarchy[1:]) %}
    or ({{ parent }} = '{{ hidden }}' and {{ child }} != '{{ hidden }}')
    {%- endfor %}
{%- endfor %}

{% endtest %}
