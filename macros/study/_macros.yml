macros:
  - name: study_views
    description: >
      One row for each pageview that is still held, released or not, less those of IPs that are
      wrong by the current settings. The var `study_full_geography` keeps only users located to a city.

  - name: count_study_buckets
    description: One row for each fingerprint bucket of `study_views`, with its exact counts.

  - name: study_buckets
    description: >
      The rows of `count_study_buckets`, read from the table that the var `study_buckets_table`
      names if they were counted already.

  - name: refuse_dbt_show
    description: Stops `dbt show`, which would copy a query's personal rows into `logs/`.

  - name: small_buckets
    description: One row for each bucket size from 1 to 10, with its share of buckets and requests.
    arguments:
      - {name: unit, type: string, description: "What the size counts: `ip` for networks, or `page`."}
