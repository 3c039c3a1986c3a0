models:
  - name: stg_events
    description: >
      One row for each raw event of any table, listed or not, stored once however its file is
      re-read, grown, renamed or copied.
    config:
      meta:
        storage: ingest
        input: events_path
        period: day
        counted_in: events_sanitized
    columns:
      - {name: batch, data_type: int, description: "The number of the load that brought the row."}
      - {name: source_id, data_type: int, description: "The row's file, numbered within its load."}
      - name: line_id
        data_type: string
        description: "A digest of the event, by which copies are known."
        config: {meta: {kind: personal}}
      - {name: period_start, data_type: timestamp, description: "The event's day in UTC; NULL if it is unreadable."}
      - {name: event_table, data_type: string, description: '{{ doc("event_table") }}'}
      - name: payload
        data_type: string
        description: "The whole event, as JSON."
        config: {meta: {kind: personal}}
      - name: shape
        data_type: string
        description: "The event's JSON with the name of a type for each value."
        config: {meta: {kind: personal}}
      - {name: mark, data_type: int, description: '{{ doc("event_mark") }}'}
      - name: is_counted
        data_type: boolean
        description: "Whether the event was counted before, from a raw row that is gone."
        config: {meta: {default: false}}
      - name: is_retained
        data_type: boolean
        description: "Whether it was also retained then."
        config: {meta: {default: false}}
