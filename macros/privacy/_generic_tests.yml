# dbt reads no arguments from the files in tests/generic, so the descriptions list them.
macros:
  - name: test_min_distinct_per_bucket
    description: |
      Fails for each bucket with too few distinct values of a column, such as networks or pages.

      - `column_name`: What to count.
      - `bucket`: The columns that name a bucket.
      - `at_least`: The threshold.
      - `among`: A condition for the rows that are published.
      - `recorded_in`: The column with the threshold at the time of release.

  - name: test_max_share_per_bucket
    description: |
      Fails for each bucket where one value of a column has too large a share.

      - `column_name`: Whose share.
      - `bucket`: The columns that name a bucket.
      - `at_most`: The largest share, up to 1.
      - `weight`: SQL for a row's weight; 1 if not given.
      - `among`: A condition for the rows that are published.
      - `recorded_in`: The column with the threshold at the time of release.

  - name: test_hidden_with_parent
    description: |
      Fails where a value shows below a hidden one.

      - `hierarchies`: Lists of columns, each from coarse to fine; if not given, those of a bucket.
      - `hidden`: What a hidden value reads.

  - name: test_equals_private_rows
    description: |
      Fails where a mart's measures differ from the sums over the rows behind it.

      - `private_rows`: A query with the same columns and measures.
      - `columns`: The mart's grain.
      - `measures`: The columns that add up.
      - `held_in`: A relation whose `period_start` values limit the comparison.
      - `period`: The mart's period column.
      - `lookup`: A smaller relation that has the rest of the grain.
      - `lookup_key`: The columns that join it to the private rows.
      - `lookup_columns`: The columns of the grain that come from it; if not given, those of a bucket.

  - name: test_titles_are_common
    description: |
      Fails for each title of a format-1 release that is not listed and that fewer than
      `min_page_ips` addresses viewed.

  - name: test_shown_values_are_true
    description: |
      Fails where a bucket shows a value that one of its views does not have.

      - `buckets`: The published values of each bucket.
      - `places`: The true values behind each `place_key`.
      - `clients`: The true values behind each `client_key`.

  - name: test_min_rows_per_bucket
    description: |
      Fails for each bucket with too few rows, such as devices.

      - `bucket`: The columns that name a bucket.
      - `at_least`: The threshold.
      - `among`: A condition for the rows that are published.
      - `recorded_in`: The column with the threshold at the time of release.

  - name: test_shows_no_protected_country
    description: |
      Fails where a column holds a protected country's code or name.

      - `columns`: The columns that hold places.
      - `period`: The column that `thresholds_since` is compared with.

  - name: test_witnesses_are_real
    description: |
      Fails for each witness of known text that no stored request bears out.

  - name: test_released_text_is_known
    description: |
      Fails where a release shows a client's text that is not known.

  - name: test_text_is_known
    description: |
      Fails for each text that is not known in its period. The model needs `period_start` and, for
      paths, `project`.

      - `columns`: Each column to check, with its field in `int_known_text`, such as `path`.
      - `among`: A condition for the rows to check.
