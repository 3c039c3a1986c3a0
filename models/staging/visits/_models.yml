models:
  - name: stg_device_visits
    description: >
      One row for each visit, stored once however its file is re-read, grown, renamed or copied.
      An unreadable row has only NULLs.
    config:
      meta:
        storage: ingest
        input: device_visits_path
        period: day
        counted_in: app_quality_daily
    columns:
      - {name: batch, data_type: int, description: "The number of the load that brought the row."}
      - {name: source_id, data_type: int, description: "The row's file, numbered within its load."}
      - {name: line_id, data_type: string, description: "NULL: copies are known by their values."}
      - {name: period_start, data_type: timestamp, description: "The start of the day, in UTC."}
      - name: device_id
        data_type: string
        description: "In lower case. NULL where it is missing, or the all-zero id of an opt-out."
        config: {meta: {kind: identifier}}
      - {name: app_id, data_type: string, description: "The app, in lower case."}
      - name: visited_at
        data_type: timestamp
        description: "The visit's time, in UTC."
        config: {meta: {kind: personal}}
