-- The release of a month: one row for each device counted, with the country it is published under.
-- depends_on: {{ ref('int_monthly_family_devices') }}
{{ project_devices('month', 'int_monthly_devices') }}
