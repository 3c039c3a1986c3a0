macros:
  - name: is_download
    description: Whether a row of `int_requests` is a GET of a file, whole or in part, by a user or a tool such as curl.

  - name: wholly_held_days
    description: A query for each `day` whose counted requests are all still in `private/`.

  # dbt reads no arguments from the files in tests/generic, so the descriptions list them.
  - name: test_equals_request_counts
    description: |
      Fails for each day on which a mart differs from the audited rows of `int_request_counts`.

      - `rows`: A query over `counted`, which has those rows and their `day`.
      - `columns`: The mart's grain within a day.
      - `measure`: Its count.

  - name: test_projects_are_known
    description: Fails for each project that shows on a day when it was not known text.

  - name: test_bytes_name_no_page
    description: >
      Fails where the bytes of few networks' requests are neither shared out nor rounded, or where
      bytes do not add up.
