-- One row for each day and rule, with the pageviews that the rule took away from `user`.
select
    period_start,
    cast(period_start as date) as day,
    rule,
    cast(sum(view_count) as bigint) as view_count
from {{ ref('int_automated_clients') }}
where view_count > 0
group by period_start, rule
