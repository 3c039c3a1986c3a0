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

  - name: known_text
    description: >
      A subquery with a row for each `period_start`, `project` and `text` of a field, and what the
      text shows as in `shown_as`. A text without a row is `Redacted`.
    arguments:
      - {name: field, description: "`path`, `project` or another field of `int_known_text`."}

  - name: is_placeholder
    description: SQL for whether a value only says that the request had none.
    arguments: [&text {name: text, description: SQL for the text.}]

  - name: is_listed_page
    description: SQL for whether `public_pages` lists a title or, where it is unset, the site is a wiki.
    arguments:
      - {name: page, description: SQL for the title.}
      - {name: is_wikimedia, description: "Whether `site` is `wikimedia`, or SQL for that."}

  - name: lists_every_page
    description: Whether all titles are listed, so that none needs evidence.

  - name: is_short_version
    description: SQL for whether a text is a version number too short to hold anything else.
    arguments: [&field {name: field, description: SQL for the field's name.}, *text]

  - name: looks_secret
    description: SQL for whether some of a text has the shape of a token, or of an e-mail or IP address.
    arguments: [*text]

  - name: one_column
    description: A `values` list with a row for each name.
    arguments:
      - {name: names, description: Plain words.}

  - name: join_known_text
    description: For each column, a left join to what its texts show as, under the name `known_<field>`.
    arguments:
      - {name: rows, description: The name of the relation that has the columns.}
      - {name: fields, description: The columns.}

  - name: secret_pattern
    description: The regular expression of `looks_secret`.

  - name: spellings
    description: A query for what each text could show as, and what must be known for that.
    arguments:
      - {name: texts, description: "A relation with `field` and `text`."}

  - name: software_kind
    description: SQL for the pair of OS and browser family in `software`; NULL where the log has no user agents.
    arguments:
      - {name: has_user_agent, description: SQL for whether the log has them.}

  - name: needs_kinds_of_software
    description: SQL for whether a field's crowd must also have four kinds of software.
    arguments: [*field]

  - name: evidence_days
    description: "How many days of evidence count: 30, or fewer under a short retention."

  - name: is_in_window
    description: SQL for whether one period is within the days that end with another.
    arguments:
      - {name: earlier, description: SQL for the start of the one.}
      - {name: period, description: SQL for the start of the other.}
      - {name: days, description: "The number of days, or SQL for it."}

  - name: witnesses_kept
    description: How many networks are kept of a text, for each period and kind of software.

  - name: parent_fields
    description: The fields above one in its hierarchy.
    arguments: [&name {name: field, description: The field's name.}]

  - name: hidden_with_parents
    description: SQL for a field that reads `Redacted` where one above it does.
    arguments: [*name]

  - name: bucket_columns
    description: The columns that together name a bucket in a mart.
