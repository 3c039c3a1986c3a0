-- One row for each device of a project family in a day, with the country it is shown under.
{{ family_devices('day', 'int_daily_family_devices') }}
