-- The noisy counts that stand clear of the noise. Moving a day into place is the commit point, so
-- this table itself records which days have had their one draw.
select {{ small_side('noise') }}
    cells.period_start,
    noise.day,
    cells.project,
    cells.country_code,
    cells.page_title,
    cells.noisy_count as reader_count
from {{ ref('int_noisy_readers') }} as cells
inner join {{ ref('reader_noise_daily') }} as noise on cast(cells.period_start as date) = noise.day
where cells.noisy_count >= noise.min_reader_count
