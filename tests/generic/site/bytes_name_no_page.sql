{#-
    Fails where an hour that few networks made keeps a size of its own, where a sum that few
    networks made is not rounded, and where bytes otherwise differ from the private rows.
-#}
{% test bytes_name_no_page(model) %}

{%- set has_forgotten = datadiet.hide_forgotten(['project']) != ['project'] %}

with private_hours as (

    select
        period_start,
        hour_start as hour,
        project,
        agent_type,
        request_kind,
        left(cast(status as string), 1) || 'xx' as status_class,
        sum(bytes_sent) as true_bytes,
        max(network_count) as network_count,
        max(min_ips) as min_ips
    from {{ ref('int_request_counts') }}
    where is_counted
    group by all

),

hours as (

    select
        private_hours.*,
        kept.request_count,
        kept.bytes_sent,
        status_class = '2xx' and network_count < min_ips as is_quiet
    from {{ model }} as kept
    inner join private_hours using (hour, project, agent_type, request_kind, status_class)
    {%- if has_forgotten %}
    -- A forgotten project's rows were added to these.
    where project != 'Redacted'
    {%- endif %}

)

select period_start
from hours
where not is_quiet and bytes_sent != true_bytes

union all

select period_start
from hours
where is_quiet
group by period_start, project, agent_type, request_kind
having
    min(floor(bytes_sent / request_count)) < floor(sum(bytes_sent) / sum(request_count))
    or case
        when sum(network_count) >= min(min_ips) and sum(bytes_sent) = sum(true_bytes) then false
        when sum(network_count) >= max(min_ips) then true
        else
            not {{ datadiet.matches('cast(sum(bytes_sent) as string)', '^[0-9]0*$') }}
            or abs(sum(bytes_sent) - sum(true_bytes)) * 3 > sum(true_bytes)
    end

{% endtest %}
