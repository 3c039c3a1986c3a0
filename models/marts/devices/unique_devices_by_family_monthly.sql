-- One row for each month, project family and country.
select * from {{ ref('int_monthly_family_devices') }}
