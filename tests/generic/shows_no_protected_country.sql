{#-
    Fails where one of the columns holds a protected country's code or name. Periods before
    `thresholds_since` were published under an earlier list, and are left alone.
-#}
{% test shows_no_protected_country(model, columns, period='period_start') %}

{%- set since = var('thresholds_since', none) %}

select 1 as offence
from (
    {%- for column in columns %}
    select distinct cast({{ column }} as string) as place
    from {{ model }}
    {%- if since and period %}
    where {{ period }} >= timestamp '{{ since }}'
    {%- endif %}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
) as shown
where
    {{ datadiet.is_protected('place') }}
    or place in (
        select country from {{ target.schema }}.protected_countries where {{ datadiet.is_protected() }}
    )

{% endtest %}
