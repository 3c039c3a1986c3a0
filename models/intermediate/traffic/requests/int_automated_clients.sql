-- One row for each client and load of a closed period in which it behaved like a script. A verdict
-- covers only the rows that were there when it was made, so a released view never changes its type.
with verdicts as (

    select * from {{ ref('int_busy_clients') }}
    union all
    select * from {{ ref('int_scripted_clients') }}

),

rules as (

    select
        period_start,
        client_id,
        max(rule) as rule
    from verdicts
    group by period_start, client_id

)

select
    period_start,
    requests.batch,
    client_id,
    rules.rule,
    count(case when requests.request_kind = 'pageview' then 1 end) as view_count
from {{ ref('int_described_requests') }} as requests
inner join rules using (period_start, client_id)
group by period_start, requests.batch, client_id, rules.rule
