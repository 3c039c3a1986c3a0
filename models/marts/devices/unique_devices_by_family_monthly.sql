-- One row for each month, project family and country.
-- depends_on: {{ ref('int_monthly_devices') }}
select * from {{ ref('int_monthly_family_devices') }}
