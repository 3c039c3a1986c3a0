-- One row for each day, project family and country that meets the floors.
-- depends_on: {{ ref('int_daily_devices') }}
{{ shown_devices(ref('int_daily_family_devices'), ['project_family']) }}
