macros:
  - name: test_min_distinct_per_bucket
    description: "Fails for each bucket with too few distinct values of a column, such as IPs or pages."
    arguments:
      - {name: model, description: The private rows.}
      - {name: column_name, description: What to count.}
      - {name: bucket, description: The columns that name a bucket.}
      - {name: at_least, description: The threshold.}
      - {name: among, description: A condition for the rows that are published.}
      - {name: recorded_in, description: The column with the threshold at the time of release.}

  - name: test_max_share_per_bucket
    description: Fails for each bucket where one value of a column has too large a share.
    arguments:
      - {name: model, description: The private rows.}
      - {name: column_name, description: Whose share.}
      - {name: bucket, description: The columns that name a bucket.}
      - {name: at_most, description: "The largest share, up to 1."}
      - {name: weight, description: SQL for a row's weight; 1 if not given.}
      - {name: among, description: A condition for the rows that are published.}
      - {name: recorded_in, description: The column with the threshold at the time of release.}

  - name: test_hidden_with_parent
    description: Fails where a value shows below a hidden one.
    arguments:
      - {name: model, description: The published rows.}
      - {name: hierarchies, description: "Lists of columns, each from coarse to fine."}
      - {name: hidden, description: What a hidden value reads.}

  - name: test_equals_private_rows
    description: Fails where a mart's measures differ from the sums over the rows behind it.
    arguments:
      - {name: model, description: The mart.}
      - {name: private_rows, description: A query with the same columns and measures.}
      - {name: columns, description: The mart's grain.}
      - {name: measures, description: The columns that add up.}
      - {name: held_in, description: "A relation whose `period_start` values limit the comparison."}
      - {name: period, description: The mart's period column.}
      - {name: lookup, description: A smaller relation that has the rest of the grain.}
      - {name: lookup_key, description: The columns that join it to the private rows.}
      - {name: lookup_columns, description: The columns of the grain that come from it.}

  - name: test_titles_are_common
    description: "Fails for each shown title that is not public and that fewer than `min_page_ips` IPs viewed."
    arguments:
      - {name: model, description: The release's views.}

  - name: test_shown_values_are_true
    description: Fails where a bucket shows a value that one of its views does not have.
    arguments:
      - {name: model, description: The release's views.}
      - {name: buckets, description: The published values of each bucket.}
      - {name: places, description: The true values behind each `place_key`.}
      - {name: clients, description: The true values behind each `client_key`.}

  - name: test_min_rows_per_bucket
    description: Fails for each bucket with too few rows, such as devices.
    arguments:
      - {name: model, description: The private rows.}
      - {name: bucket, description: The columns that name a bucket.}
      - {name: at_least, description: The threshold.}
      - {name: among, description: A condition for the rows that are published.}
      - {name: recorded_in, description: The column with the threshold at the time of release.}
