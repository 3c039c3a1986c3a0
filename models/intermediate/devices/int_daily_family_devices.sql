-- One row for each day, project family and country of a release.
{{ family_devices('day') }}
