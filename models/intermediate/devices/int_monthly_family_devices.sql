-- One row for each month, project family and country of a release.
{{ family_devices('month') }}
