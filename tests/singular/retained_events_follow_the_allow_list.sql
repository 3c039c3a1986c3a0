-- Every retained table and column, at every depth, is listed. No hashed or generalized column holds
-- a raw value, and no kept one an e-mail address or its event's IP.
{{ config(meta={'gate_only': true}) }}
-- depends_on: {{ ref('events_sanitized') }}
{{ offence_rows('event_offences') }}
