-- One row for each pageview, with its bucket's keys and whether it came from a wrong IP. Text in
-- the bucket's fields is known or `Redacted`; the page, referrer and campaign are still as sent.
{{ config(materialized='ephemeral') }}
{%- set fields = ['software', 'language_variant', 'zero_carrier'] %}
{%- set fields = fields if var('site') == 'wikimedia' else fields + ['project'] %}

with pageviews as (

    select
        {%- for column in page_request_columns() if column not in fields %}
            requests.{{ column }},
        {%- endfor %}
        {%- for field in fields %}
            coalesce(
                known_{{ field }}.shown_as,
                if({{ is_placeholder('requests.' ~ field) }}, requests.{{ field }}, 'Redacted')
            ) as {{ field }},
        {%- endfor %}
        requests.project as requested_project,
        requests.geography,
        requests.agent_type,
        requests.network,
        requests.referer_class,
        requests.referer_host
    from {{ ref('int_page_requests') }} as requests
    {{ join_known_text('requests', fields) }}
    where requests.request_kind = 'pageview'

),

keyed as (

    select
        *,
        {{ hash_key(key_columns('place')) }} as place_key,
        {{ hash_key(key_columns('client')) }} as client_key
    from pageviews

)

select
    keyed.*,
    {{ quick_key(['keyed.place_key', 'keyed.client_key']) }} as fingerprint_key,
    wrong_ips.reason is not null as is_wrong_ip
from keyed
left join {{ ref('int_wrong_ips') }} as wrong_ips using (hour_start, ip)
