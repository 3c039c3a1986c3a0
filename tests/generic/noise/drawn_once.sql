{#-
    Fails for each day that has two records of a draw, or rows without a record, or a cell twice,
    or a count under its threshold. While the draw is held, the rows must also be that very draw.
-#}
{% test drawn_once(model, draws, record) %}

{%- set drawn_rows %}
    select draws.*, record.day, draws.noisy_count as reader_count
    from {{ draws }} as draws
    left join {{ record }} as record on cast(draws.period_start as date) = record.day
    where draws.noisy_count >= record.min_reader_count
{%- endset %}

select day
from {{ record }}
group by day
having count(*) > 1 or min(min_reader_count / noise_scale) < 4.89

union all

select day
from (
    select distinct cast(period_start as date) as day, rho from {{ draws }}
) as drawn
anti join {{ record }} using (day, rho)

union all

select day
from {{ model }}
left join {{ record }} using (day)
group by day, project, country_code, page_title
having
    count(*) > 1 and 'Redacted' not in (project, country_code, page_title)
    or not coalesce(min(reader_count) >= max(min_reader_count), false)

union all

select period as day
from ({{ test_equals_private_rows(
    model, drawn_rows, ['project', 'country_code', 'page_title'], ['reader_count'],
    held_in=draws, period='day'
) }}) as differences

{% endtest %}
