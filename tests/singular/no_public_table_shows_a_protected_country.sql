-- No column of a public model that is classed as a place holds a protected country.
select cast(null as string) as model_name
where false
{%- for name, table in public_places().items() %}
    union all
    select '{{ name }}' as model_name
    from
        ({{ test_shows_no_protected_country(table.relation, table.places, table.period) }}) as shown
{%- endfor %}
