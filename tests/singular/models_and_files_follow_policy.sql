-- Every model declares its zone, no lasting one holds personal data, every public one is audited,
-- and each file in `public/` has exactly the declared columns.
{{ offence_rows('offences') }}
