macros:
  - name: hide_forgotten
    description: >
      A list of columns as SQL in which whatever `datadiet forget` has hidden reads `Redacted`. A
      test that compares lasting rows with those behind them takes both through it. While nothing
      is forgotten, it gives the list back.
    arguments:
      - name: columns
        type: list[string]
        description: Columns, named as in the lasting table. A hierarchy must be in one list.
