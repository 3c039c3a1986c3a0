-- In all history, no event is retained twice, and none that was retained is missing.
{{ config(meta={'gate_only': true}) }}
-- depends_on: {{ ref('events_sanitized') }} {{ ref('event_accounting') }}
{{ offence_rows('datadiet.dbt_plugin.event_counts:miscounts') }}
