{#- Fails for each bucket with fewer than `at_least` rows. It returns only counts. -#}
{% test min_rows_per_bucket(model, bucket, at_least, among='true', recorded_in=none) %}

select count(*) as row_count
from {{ model }}
where {{ among }}
group by {{ bucket | join(', ') }}
having count(*) < max({{ datadiet.threshold(at_least, recorded_in) }})

{% endtest %}
