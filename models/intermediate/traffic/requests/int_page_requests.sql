-- One row for each pageview or redirect to one, with its whole fingerprint.
{{ config(materialized='ephemeral') }}
{%- set columns = page_request_columns() + ['geography', 'software', 'agent_type'] %}

select {{ columns | join(', ') }}
from {{ ref('stg_webrequests') }}
where is_refined and request_kind in ('pageview', 'redirect')
union all
select {{ columns | join(', ') }}
from {{ ref('int_described_requests') }}
