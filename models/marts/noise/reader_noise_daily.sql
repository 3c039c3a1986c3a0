-- One row for each day whose noise was drawn: the budget spent, and the least count that shows.
-- An empty cell reaches that count about once in two million.
select distinct
    period_start,
    cast(period_start as date) as day,
    rho,
    noise_scale,
    cast(ceil(4.9 * noise_scale) as bigint) as min_reader_count
from {{ ref('int_noisy_readers') }}
