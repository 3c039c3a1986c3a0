-- One row for each address and each of the first pages that it read on a day. The noise is scaled
-- to this bound. Pages are ranked before any is hidden, as hiding depends on others' views.
-- depends_on: {{ ref('int_released_views') }}
with first_views as (

    select
        date_trunc('day', period_start) as day_start,
        ip,
        project,
        page_title,
        min({{ unpacked('geography', 'country_code') }}) as country_code,
        min(requested_at) as first_read_at
    from {{ ref('int_page_requests') }}
    anti join {{ ref('int_wrong_ips') }} using (hour_start, ip)
    where request_kind = 'pageview' and agent_type = 'user'
    group by all

),

ranked as (

    select
        *,
        row_number() over (
            partition by day_start, ip order by first_read_at, project, page_title
        ) as page_number
    from first_views

)

select
    day_start as period_start,
    ip,
    project,
    country_code,
    page_title
from ranked
where page_number <= {{ config.meta_get('pages_per_address') }}
