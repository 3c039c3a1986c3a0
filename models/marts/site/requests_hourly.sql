-- Requests and bytes by the hour. The size of a response tells which page it was, so the hours that
-- few networks made share their period's bytes evenly. If they are few in all, the sum is rounded.
with hours as (

    select
        period_start,
        hour_start,
        project,
        agent_type,
        request_kind,
        coalesce(left(cast(status as string), 1) || 'xx', '-') as status_class,
        sum(request_count) as request_count,
        sum(bytes_sent) as bytes_sent,
        max(network_count) as network_count,
        max(min_ips) as min_ips
    from {{ ref('int_request_counts') }}
    where is_counted
    group by all

),

quiet_hours as (

    select
        *,
        sum(network_count) over pool as pool_networks,
        cast(sum(request_count) over pool as bigint) as pool_requests,
        cast(sum(bytes_sent) over pool as bigint) as exact_bytes,
        hour_start = min(hour_start) over pool as is_first
    from hours
    where status_class = '2xx' and network_count < min_ips
    window pool as (partition by period_start, project, agent_type, request_kind)

),

pooled as (

    select
        *,
        cast(power(10, length(cast(exact_bytes as string)) - 1) as bigint) as magnitude,
        if(
            pool_networks >= min_ips,
            exact_bytes,
            cast(round(exact_bytes / magnitude) as bigint) * magnitude
        ) as pool_bytes
    from quiet_hours

)

select
    period_start,
    hour_start as hour,
    project,
    agent_type,
    request_kind,
    status_class,
    cast(request_count as bigint) as request_count,
    cast(bytes_sent as bigint) as bytes_sent
from hours
where status_class != '2xx' or network_count >= min_ips

union all

select
    period_start,
    hour_start as hour,
    project,
    agent_type,
    request_kind,
    status_class,
    cast(request_count as bigint) as request_count,
    cast(
        request_count * cast(floor(pool_bytes / pool_requests) as bigint)
        + if(is_first, pool_bytes % pool_requests, 0) as bigint
    ) as bytes_sent
from pooled
