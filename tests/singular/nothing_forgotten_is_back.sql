-- No table shows a page or value, or holds a day, that `datadiet forget` removed.
{{ config(meta={'gate_only': true}) }}
{{ offence_rows('datadiet.dbt_plugin.forgotten:offences') }}
