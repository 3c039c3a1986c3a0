-- One row for each pageview or redirect to one, with every field of its fingerprint.
{{ config(materialized='ephemeral') }}
{%- set carried = [
    'period_start', 'hour_start', 'batch', 'request_kind', 'ip', 'user_agent', 'page_title',
    'project', 'language_variant', 'access_method', 'zero_carrier', 'last_access',
    'last_access_global', 'sent_no_cookies', 'host', 'accept_language', 'app_install_id',
] %}

select
    {{ (carried + looked_up_fields() + ['agent_type']) | join(', ') }}
from {{ ref('stg_webrequests') }}
where is_refined and request_kind in ('pageview', 'redirect')

union all

select
    {%- for column in carried %}
        requests.{{ column }},
    {%- endfor %}
    {%- for field in looked_up_fields() %}
        {%- set table = 'places' if field in hideable_fields('place') else 'agents' %}
        coalesce({{ table }}.{{ field }}, '{{ missing_value(field) }}')
            as {{ field }},
    {%- endfor %}
    if(agents.is_spider or requests.user_agent = '-', 'spider', 'user') as agent_type
from {{ ref('stg_webrequests') }} as requests
left join {{ ref('int_user_agents') }} as agents using (period_start, batch, user_agent)
left join {{ ref('int_locations') }} as places using (period_start, batch, ip)
where not requests.is_refined and requests.request_kind in ('pageview', 'redirect')
