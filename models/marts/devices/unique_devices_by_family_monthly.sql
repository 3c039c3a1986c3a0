-- One row for each month, project family and country that meets the floors.
-- depends_on: {{ ref('int_monthly_devices') }}
{{ shown_devices(ref('int_monthly_family_devices'), ['project_family']) }}
