{#- Fails for each bucket with fewer than `at_least` distinct values. It returns only counts. -#}
{% test min_distinct_per_bucket(model, column_name, bucket, at_least, among='true', recorded_in=none) %}

select count(counted_value) as distinct_count
from (
    select
        {{ bucket | join(', ') }},
        {{ column_name }} as counted_value,
        max({{ datadiet.threshold(at_least, recorded_in) }}) as required_count
    from {{ model }}
    where {{ among }}
    group by {{ bucket | join(', ') }}, {{ column_name }}
) as distinct_values
group by {{ bucket | join(', ') }}
having count(counted_value) < max(required_count)

{% endtest %}
