-- One row for each day, project, access method and country that meets the floors.
{{ published_devices(ref('int_daily_devices')) }}
