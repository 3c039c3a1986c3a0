{#-
    Fails for each period in which a mart's measures differ from the sums over the private rows
    behind it. With `held_in`, only periods still held there are compared, since private rows expire.

    Each side adds up its measures, weighted by a 63-bit digest of the row's columns that is made
    here and used nowhere else. A view that is moved, added or dropped changes the sum.
-#}
{% test equals_private_rows(model, private_rows, columns, measures, held_in=none, period='period_start') %}

{%- set weighted %}
    select
        {{ period }} as period,
        {%- for measure in measures %}
        cast({{ datadiet.hash_key(columns + ["'gate'"]) }} as decimal(20, 0))
        * cast({{ measure }} as decimal(17, 0)) as {{ measure }}{{ ',' if not loop.last }}
        {%- endfor %}
{%- endset %}

select period
from (
    {{ weighted }}, 1 as sign
    from {{ model }}
    {%- if held_in %}
    where {{ period }} in (select distinct held.period_start from {{ held_in }} as held)
    {%- endif %}
    union all
    {{ weighted }}, -1 as sign
    from ({{ private_rows }}) as private_rows
) as both_sides
group by period
having false{% for measure in measures %} or sum(if(sign = 1, {{ measure }}, -{{ measure }})) != 0{% endfor %}

{% endtest %}
