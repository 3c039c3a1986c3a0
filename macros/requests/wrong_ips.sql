{#- The IPs and hours to leave out. A release and the study both judge by this. -#}
{% macro wrong_ips(requests) %}
{%- set most_agents, most_views = var('ip_user_agent_threshold'), var('ip_request_threshold') %}
{%- set ignored = is_ignored('ip') %}

-- An IP needs as many pageviews as user agents, which spares counting the agents of nearly all.
with busy as (

    select {{ quick_key(['hour_start', 'ip']) }} as ip_hour_key
    from {{ requests }}
    where request_kind = 'pageview'
    group by ip_hour_key
    having count(*) >= least({{ most_agents }}, {{ most_views }})

),

activity as (

    select
        period_start,
        hour_start,
        ip,
        count(distinct case when user_agent is not null then {{ hash_key(['user_agent']) }} end) as user_agent_count,
        count(*) as request_count
    from {{ requests }}
    where
        request_kind = 'pageview'
        and (
            {{ quick_key(['hour_start', 'ip']) }} in (select busy.ip_hour_key from busy)
            {%- if ignored != 'false' %} or {{ ignored }}{% endif %}
        )
    group by period_start, hour_start, ip

)

select
    *,
    case
        when {{ ignored }} then 'ignored_network'
        when user_agent_count >= {{ most_agents }} then 'too_many_user_agents'
        else 'too_many_requests'
    end as reason
from activity
where user_agent_count >= {{ most_agents }} or request_count >= {{ most_views }} or {{ ignored }}
{% endmacro %}
