-- One row for each day, project family and country.
-- depends_on: {{ ref('int_daily_devices') }}
select * from {{ ref('int_daily_family_devices') }}
