{#- Fails for each bucket with fewer than `at_least` distinct values. It returns only counts. -#}
{% test min_distinct_per_bucket(model, column_name, bucket, at_least, among='true', recorded_in=none) %}

select count(distinct {{ column_name }}) as distinct_count
from {{ model }}
where {{ among }}
group by {{ bucket | join(', ') }}
having count(distinct {{ column_name }}) < max({{ datadiet.threshold(at_least, recorded_in) }})

{% endtest %}
