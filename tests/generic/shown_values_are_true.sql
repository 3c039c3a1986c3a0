{#-
    Fails where a bucket shows a value that one of its views does not have. Without this, a bucket
    could pass every count and still name the city or browser of a single member.
-#}
{% test shown_values_are_true(model, buckets, places, clients) %}

select 1 as offence
from (
    select distinct release, bucket_key, place_key, client_key
    from {{ model }}
    where outcome = 'published'
) as members
inner join {{ buckets }} as shown using (release, bucket_key)
left join {{ places }} as place using (place_key)
left join {{ clients }} as client using (client_key)
where
    false
    {%- for field in fixed_fields() %}
    or shown.{{ field }} != place.{{ field }}
    {%- endfor %}
    {%- for half in ['place', 'client'] %}
    or {{ half }}.period_start is distinct from shown.period_start
    {%- for field in hideable_fields(half) %}
    or (shown.{{ field }} != 'Redacted' and shown.{{ field }} != {{ half }}.{{ field }})
    {%- endfor %}
    {%- endfor %}

{% endtest %}
