macros:
  - name: request_fields
    description: "Each field that describes a request's reader, with its pack, hierarchy and depth."

  - name: fixed_fields
    description: The fields of a bucket that are never hidden.

  - name: key_columns
    description: The columns of a request that make one half of its bucket.
    arguments:
      - &half {name: half, description: "`place` or `client`."}

  - name: hideable_fields
    description: "Each field that may be hidden, with its hierarchy and depth."
    arguments:
      - &any_half {name: half, description: "`place` or `client`; both if not given."}

  - name: hierarchies
    description: "Each hierarchy, with the fields of each of its levels."
    arguments:
      - *any_half

  - name: shown
    description: "A field as the current row of `generalization_patterns` shows it."
    arguments:
      - {name: field, description: Its name.}

  - name: half_with_bits
    description: "A query for each distinct place or client, with its bits, keys and costs."
    arguments:
      - *half
      - {name: requests, description: A relation with the half's `key_columns`.}
      - {name: buckets, description: A relation with the half's key and `view_count`.}

  - name: merged_key
    description: The key of the merged bucket that the current pattern makes of an unsafe one.

  - name: cost_of_hiding
    description: "What the current pattern costs each view of an unsafe bucket, in thousandths of a bit."

  - name: bucket_counts
    description: "A query for each bucket's exact networks, pages, views and busiest network's views, and whether it is safe."
    arguments:
      - {name: views, description: "A relation with `network_key`, `page_key` and `view_count`."}
      - {name: key, description: The column that names a bucket.}

  - name: has_crowd
    description: "Whether some figures meet `min_ips` and `max_ip_share`."
    arguments:
      - {name: network_count, description: SQL for the distinct networks.}
      - {name: top_network_views, description: SQL for the busiest network's views.}
      - {name: view_count, description: SQL for all views.}

  - name: site_patterns
    description: A query for the rows of `generalization_patterns` that apply under `site`.

  - name: buckets_left_to_place
    description: "A query with rows while another round of voting is due: a bucket waits, and the seed has the round."

  - name: latest_votes
    description: A query for the one row of each placed bucket that still stands.
    arguments:
      - {name: votes, description: Rows of `int_votes`.}

  - name: merge_options
    description: "A query for each pair of a bucket and a pattern, with the merged bucket's key and the cost."
    arguments:
      - {name: buckets, description: Rows of `int_unsafe_buckets`.}
      - {name: patterns, description: "Rows of `generalization_patterns`, with `is_last_resort`."}

  - name: sketch
    description: An aggregate with one of 63 bits set for each key.
    arguments:
      - {name: key, description: A hash that is not negative.}
