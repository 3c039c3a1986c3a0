-- One row for each device of a project family in a month, with the country it is shown under.
{{ family_devices('month', 'int_monthly_family_devices') }}
