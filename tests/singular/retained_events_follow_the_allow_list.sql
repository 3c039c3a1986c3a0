-- Every retained table and column, at every depth, is listed, and no hashed or generalized column
-- holds a raw value.
{{ config(meta={'gate_only': true}) }}
-- depends_on: {{ ref('events_sanitized') }}
{{ offence_rows('event_offences') }}
