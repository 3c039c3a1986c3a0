-- The release of a day: one row for each device counted, with the country it is published under.
-- depends_on: {{ ref('int_daily_family_devices') }}
{{ project_devices('day', 'int_daily_devices') }}
