{#- Fails for each day on which a mart differs from `rows`, a query over the audited `counted`. -#}
{% test equals_request_counts(model, rows, columns, measure) %}

with held_days as ({{ datadiet.wholly_held_days() }}),

counted as (

    select *
    from (
        select *, cast(period_start as date) as day from {{ ref('int_request_counts') }}
    ) as counts
    semi join held_days using (day)
    where is_counted

)

select * from ({{ test_equals_private_rows(
    model, rows, columns, [measure],
    held_in='(select day as period_start from held_days)', period='day'
) }}) as differences

{% endtest %}
