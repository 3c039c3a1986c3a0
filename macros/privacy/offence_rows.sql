{% macro offence_rows(method) %}
{%- set offences = call_python(method) if execute else [] %}

select cast(null as string) as offence
where false
{%- for offence in offences %}
    {%- do log(offence, info=true) %}
    union all
    select {{ literal(offence) }} as offence
{%- endfor %}
{% endmacro %}
