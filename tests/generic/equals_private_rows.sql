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

{%- set columns = datadiet.hide_forgotten(columns) %}
{%- set lookup_columns = datadiet.hide_forgotten(lookup_columns or (datadiet.bucket_columns() if lookup else [])) %}
{%- set lookup_digest = datadiet.hash_key(lookup_columns + ["'gate'"]) %}

select period
from (
    select {{ datadiet.small_side('held') if held_in }}
        {{ period }} as period,
        {{ datadiet.weighted(measures, 1, [lookup_digest] + columns) }}
    from {{ model }}
    {%- if held_in %}
    semi join (select distinct period_start as held_start from {{ held_in }}) as held
        on {{ period }} = held.held_start
    {%- endif %}

    union all

    select
        {{ period }} as period,
        {{ datadiet.weighted(measures, -1, ['lookup_digest' if lookup else lookup_digest] + columns) }}
    from ({{ private_rows }}) as private_rows
    {%- if lookup %}
    left join (
        select {{ lookup_key | join(', ') }}, {{ lookup_digest }} as lookup_digest from {{ lookup }}
    ) as looked_up using ({{ lookup_key | join(', ') }})
    {%- endif %}
) as both_sides
group by period
having false{% for measure in measures %} or sum({{ measure }}) != 0{% endfor %}

{% endtest %}
