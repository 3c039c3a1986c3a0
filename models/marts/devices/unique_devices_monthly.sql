-- One row for each month, project, access method and country that meets the floors. Exact counts
-- would show a single client, or give a withheld day away as a month less its other days.
{{ shown_devices(ref('int_monthly_devices'), ['project', 'access_method'], rounded_to=5) }}
