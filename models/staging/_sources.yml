sources:
  - name: inputs
    description: The rows of input files that are new or changed. They exist only during a run.
    schema: datadiet_inputs
    quoting: &unquoted {database: false, schema: false, identifier: false}
    tables:
      - name: visit_csv_rows
        description: The rows of the CSV files under `device_visits_path`, as text.
      - name: visit_json_lines
        description: The lines of the JSON files under `device_visits_path`.
      - name: visit_parquet_rows
        description: The rows of the Parquet files under `device_visits_path`, as text.
      - name: log_lines
        description: One row for each request line under `webrequest_path`, cut into the same fields whatever its format.
      - name: refined_requests
        description: The rows of Wikimedia's webrequest Parquet files under `webrequest_path`.
      - name: event_lines
        description: One row for each event under `events_path`, as JSON, with its shape and its time.
      - name: edit_counts
        description: The edit count and the editor of each stored event that has yet to be counted.

  - name: history
    description: >
      What a table already holds for the periods that a release is about. A model cannot `ref()`
      its own earlier rows, so it reads them here.
    schema: datadiet_history
    quoting: *unquoted
    tables:
      - name: stg_webrequests
        description: The requests that earlier releases of the same periods covered.
      - name: counted_requests
        identifier: int_device_requests
        description: The requests that earlier counts of the same days or months covered.

  - name: home
    description: For `dbt source freshness`, which says when logs have stopped arriving.
    schema: datadiet
    tables:
      - name: requests
        identifier: stg_webrequests
        description: Every request that is still held.
        config:
          loaded_at_field: requested_at
          freshness:
            warn_after: {count: 26, period: hour}
            error_after: {count: 50, period: hour}
