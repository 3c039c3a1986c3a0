{#- Fails for each bucket where one value has more than `at_most` of the weight. -#}
{% test max_share_per_bucket(model, column_name, bucket, at_most, weight='1', among='true', recorded_in=none) %}

{%- set allowed = datadiet.threshold(at_most, recorded_in) %}

select max(weight) as largest, sum(weight) as total
from (
    select {{ bucket | join(', ') }}, sum({{ weight }}) as weight, min({{ allowed }}) as allowed
    from {{ model }}
    where ({{ among }}) and {{ allowed }} < 1
    group by {{ bucket | join(', ') }}, {{ column_name }}
) as shares
group by {{ bucket | join(', ') }}
having cast(max(weight) as double) / sum(weight) > cast(min(allowed) as double)

{% endtest %}
