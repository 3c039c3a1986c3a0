macros:
  - name: threshold
    description: "The current threshold or, for periods before `thresholds_since`, the one that their release recorded."
    arguments:
      - {name: current, description: The setting's value.}
      - {name: recorded_in, description: "SQL for the recorded value, if there is one."}

  - name: offence_rows
    description: A query with a row for each offence that a check in Python finds.
    arguments:
      - {name: method, description: The bridge's method that lists them.}

  - name: weighted
    description: Each measure times a digest of its row, under the measure's name.
    arguments:
      - {name: measures, description: Column names.}
      - {name: sign, description: 1 or -1.}
      - {name: columns, description: SQL expressions to digest.}
