{#-
    Fails where a mart's measures differ from the sums over the private rows behind it.
    With `held_in`, only the periods still held there are compared, since private rows expire.
    Rows are matched by a 63-bit digest of their columns, made here and used nowhere else.
-#}
{% test equals_private_rows(model, private_rows, columns, measures, held_in=none, period='period_start') %}

{%- set row_key = datadiet.hash_key(columns + ["'gate'"]) %}

select {% for measure in measures %}sum({{ measure }}) as {{ measure }}{{ ', ' if not loop.last }}{% endfor %}
from (
    select {{ row_key }} as row_key, {{ measures | join(', ') }}
    from {{ model }}
    {%- if held_in %}
    where {{ period }} in (select distinct held.period_start from {{ held_in }} as held)
    {%- endif %}
    union all
    select {{ row_key }} as row_key{% for measure in measures %}, -{{ measure }}{% endfor %}
    from ({{ private_rows }}) as private_rows
) as both_sides
group by row_key
having false{% for measure in measures %} or sum({{ measure }}) != 0{% endfor %}

{% endtest %}
