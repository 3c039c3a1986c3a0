-- One row for each month, project, access method and country that meets the floors.
{{ published_devices(ref('int_monthly_devices')) }}
