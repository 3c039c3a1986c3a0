-- One row for each period and client of a wiki that crawls diffs. Such a crawler spreads one page's
-- diffs over many IPs, each of which comes for one diff and never sees the page's history.
{{ config(materialized='ephemeral') }}

with lone_diffs as (

    select
        hour_start,
        project,
        page_title,
        ip,
        min({{ unpacked('geography', 'country_code') }}) as country_code
    from {{ ref('int_described_requests') }}
    where revision_view is not null and request_kind = 'pageview' and client_id is not null
    group by hour_start, project, page_title, ip
    having count(*) = 1 and min(revision_view) = 'diff'

),

members as (

    select
        ip,
        {{ hours_since_1970('hour_start') }} as hour_number,
        count(*) over (partition by hour_start, project, page_title, country_code) as ip_count
    from lone_diffs

),

suspects as (

    select
        requests.period_start,
        requests.client_id
    from (
        select distinct
            period_start,
            client_id,
            ip,
            {{ hours_since_1970('hour_start') }} as hour_number
        from {{ ref('int_described_requests') }}
        where client_id is not null and ip in (select lone_diffs.ip from lone_diffs)
    ) as requests
    inner join members
        on requests.ip = members.ip and requests.hour_number - members.hour_number between 0 and 23
    where members.ip_count >= 2
    group by requests.period_start, requests.client_id, requests.hour_number
    having max(members.ip_count) >= 3 or count(*) >= 3

)

select
    period_start,
    client_id,
    'diff_group' as rule
from suspects
