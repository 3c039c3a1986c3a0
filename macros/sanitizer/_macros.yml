macros:
  - name: fixed_fields
    description: The fields of a bucket that are never hidden.

  - name: hideable_fields
    description: "Each field that may be hidden, with its hierarchy and depth."
    arguments:
      - {name: side, description: "`place` or `client`; both if not given."}

  - name: shown
    description: "A field as the current row of `generalization_patterns` shows it."
    arguments:
      - {name: field, description: Its name.}

  - name: side_columns
    description: The columns of a request that make one side of its bucket.
    arguments:
      - {name: side, description: "`place` or `client`."}

  - name: shown_key
    description: The key of one side as the current pattern shows it.
    arguments:
      - {name: side, description: "`place` or `client`."}

  - name: side_with_bits
    description: "A query for each distinct value of a side, with the bits of its fields."
    arguments:
      - {name: side, description: "`place` or `client`."}
      - {name: requests, description: A relation with the side's fields.}
      - {name: buckets, description: A relation with the side's key and `view_count`.}

  - name: cost_of_hiding
    description: "What the current pattern costs one side, in thousandths of a bit."
    arguments:
      - {name: side, description: "`place` or `client`."}

  - name: bucket_counts
    description: "A query for each bucket's exact IPs, views and busiest IP's views, and whether it is safe."
    arguments:
      - {name: views, description: "A relation with `ip_key`, `page_key` and `view_count`."}
      - {name: key, description: The column that names a bucket.}

  - name: has_crowd
    description: "Whether a bucket's figures meet `min_ips` and `max_ip_share`."
    arguments:
      - {name: ip_count, description: SQL for its distinct IPs.}
      - {name: top_ip_views, description: SQL for its busiest IP's views.}
      - {name: view_count, description: SQL for its views.}

  - name: is_public_page
    description: "Whether a title is public anyway, by `public_pages` or the site's default."
    arguments:
      - {name: page, description: SQL for the title.}
      - {name: is_wikimedia, description: SQL for whether the site is Wikimedia.}

  - name: placed_in_rounds
    description: A query for the buckets that the first rounds placed.
    arguments:
      - {name: rounds, description: How many rounds.}

  - name: vote
    description: A query for one round of voting.
    arguments:
      - {name: round, description: "Its number, from 1."}

  - name: sketch
    description: An aggregate with one of 63 bits set for each key.
    arguments:
      - {name: key, description: A hash that is not negative.}

  - name: request_fields
    description: "Each field that describes a request's reader, with its pack, hierarchy and depth."

  - name: key_columns
    description: The columns of a request that make its place or its client.
    arguments:
      - {name: half, description: "`place` or `client`."}
