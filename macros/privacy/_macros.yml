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

  - name: protected_country_codes
    description: The codes in the setting `protected_countries` or, where it is unset, in the seed.

  - name: is_protected
    description: SQL for whether a country is protected.
    arguments:
      - {name: country_code, description: SQL for the country's code.}

  - name: unless_protected
    description: >
      SQL for a place as a public table may show it: `Redacted` in a protected country. Use it on
      every place column, before grouping.
    arguments:
      - {name: place, description: "SQL for a country, its code, its continent or a place within it."}
      - {name: country_code, description: SQL for the country's code.}

  - name: public_places
    description: Each public model that has place columns, with those and its period column.
