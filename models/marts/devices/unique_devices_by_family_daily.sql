-- One row for each day, project family and country.
select * from {{ ref('int_daily_family_devices') }}
