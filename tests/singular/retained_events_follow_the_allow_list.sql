-- Every retained table and column, at every depth, is listed, and no hashed or generalized column
-- holds a raw value.
-- depends_on: {{ ref('events_sanitized') }}
{{ offence_rows('event_offences') }}
