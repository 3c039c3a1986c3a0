{#-
    The floor of a user's mart. Fails for each of its rows whose `columns` too few networks share in
    `private_rows`, in the periods still held there. A row that is `Redacted` throughout needs none.
-#}
{% test min_networks_per_row(model, private_rows, columns, at_least=none, period='period_start') %}

{%- set least = at_least or (datadiet.call_python('floor') if execute else 0) %}

select 1 as offence
from (select *, cast({{ period }} as timestamp) as row_period from {{ model }}) as kept
semi join (select distinct period_start as row_period from {{ private_rows }}) as held using (row_period)
anti join (
    select
        period_start as row_period
        {%- for shown in datadiet.hide_forgotten(columns) %}, {{ shown }} as {{ columns[loop.index0] }}{% endfor %}
    from {{ private_rows }}
    group by all
    having count(distinct network) >= {{ least }}
) as crowds using (row_period, {{ columns | join(', ') }})
where {% for column in columns %}{{ column }} != 'Redacted'{{ ' or ' if not loop.last }}{% endfor %}

{% endtest %}
