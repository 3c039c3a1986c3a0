{#-
    Fails for each period in which a mart's measures differ from the sums over the private rows
    behind it. With `held_in`, only periods still held there are compared, since private rows expire.

    Each side adds up its measures, weighted by a 63-bit digest of the row's columns that is made
    here and used nowhere else. A view that is moved, added or dropped changes the sum.
-#}
{% test equals_private_rows(
    model, private_rows, columns, measures, held_in=none, period='period_start',
    lookup=none, lookup_key=[], lookup_columns=[]
) %}

{%- set seed = datadiet.hash_key(lookup_columns + ["'gate'"]) %}
{%- set sides = {1: seed, -1: 'lookup_digest' if lookup else seed} %}

select period
from (
    {%- for sign, digest in sides.items() %}
    select {{ datadiet.small_side('held') if sign == 1 and held_in }}
        {{ period }} as period,
        {%- for measure in measures %}
        cast({{ datadiet.hash_key([digest] + columns) }} as decimal(20, 0))
        * cast({{ sign }} * {{ measure }} as decimal(17, 0)) as {{ measure }}{{ ',' if not loop.last }}
        {%- endfor %}
    {%- if sign == 1 %}
    from {{ model }}
    {%- if held_in %}
    semi join (select distinct period_start as held_start from {{ held_in }}) as held
        on {{ period }} = held.held_start
    {%- endif %}
    union all
    {%- endif %}
    {%- endfor %}
    from ({{ private_rows }}) as private_rows
    {%- if lookup %}
    left join (
        select {{ lookup_key | join(', ') }}, {{ seed }} as lookup_digest from {{ lookup }}
    ) as looked_up using ({{ lookup_key | join(', ') }})
    {%- endif %}
) as both_sides
group by period
having false{% for measure in measures %} or sum({{ measure }}) != 0{% endfor %}

{% endtest %}
