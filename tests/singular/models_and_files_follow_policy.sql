-- Every model declares its zone, no lasting one holds personal data, every public one is audited,
-- and each file in `public/` has exactly the declared columns.
{%- set offences = call_python('offences') if execute else [] %}

select cast(null as string) as offence
where false
{%- for offence in offences %}
    {%- do log(offence, info=true) %}
    union all
    select {{ literal(offence) }} as offence
{%- endfor %}
