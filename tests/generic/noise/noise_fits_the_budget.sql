{#-
    Fails for each day whose noise, measured against a recount, is not what its rho calls for.
    Empty cells and the others are judged apart, so that neither can cover for the other.

    The variance of n draws is r times the true one, or further off, with a chance of at most
    exp(-(n - 1) / 2 * (r - 1 - ln r)). The test fails where that is under exp(-28). Whole numbers
    can all be equal by chance, so a variance counts as at least 0.2. Either way a false alarm
    comes less than once in a billion days.
-#}
{% test noise_fits_the_budget(model, readers, pages_per_address) %}

with recounted as (

    select period_start, project, country_code, page_title, count(*) as reader_count
    from {{ readers }}
    group by all

),

errors as (

    select
        period_start,
        recounted.reader_count is null as is_empty,
        cells.noisy_count - coalesce(recounted.reader_count, 0) as error,
        {{ pages_per_address }} / (2 * cells.rho) as due_variance,
        cells.noise_scale
    from {{ model }} as cells
    left join recounted using (period_start, project, country_code, page_title)

),

measured as (

    select
        period_start,
        count(*) as cell_count,
        greatest(coalesce(var_samp(error), 0), 0.2) / max(due_variance) as ratio,
        max(abs(noise_scale * noise_scale / due_variance - 1)) as scale_error
    from errors
    group by period_start, is_empty

)

select period_start
from measured
where (cell_count - 1) / 2 * (ratio - 1 - ln(ratio)) > 28 or coalesce(scale_error, 1) > 1e-6

{% endtest %}
