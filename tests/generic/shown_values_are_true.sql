{#-
    Fails where a bucket shows a value that one of its views does not have. Without this, a bucket
    could pass every count and still name the city or browser of a single member.
-#}
{% test shown_values_are_true(model, buckets, places, clients) %}

{%- for side, true_values in {'place': places, 'client': clients}.items() %}
select '{{ side }}' as side
from (
    select distinct release, bucket_key, {{ side }}_key from {{ model }} where outcome = 'published'
) as members
inner join {{ buckets }} as shown using (release, bucket_key)
left join {{ true_values }} as truth using ({{ side }}_key)
where
    truth.period_start is distinct from shown.period_start
    {%- for field in fixed_fields() if side == 'place' %}
    or shown.{{ field }} != truth.{{ field }}
    {%- endfor %}
    {%- for field in hideable_fields(side) %}
    or (shown.{{ field }} != 'Redacted' and shown.{{ field }} != truth.{{ field }})
    {%- endfor %}
{{ 'union all' if not loop.last }}
{%- endfor %}

{% endtest %}
