-- One row for each pageview that is left once the wrong IPs are out.
{{ config(materialized='ephemeral') }}

select * from {{ ref('int_pageviews') }}
where not is_wrong_ip
