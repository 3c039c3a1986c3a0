macros:
  - name: literal
    description: Text as a SQL string literal.
    arguments:
      - {name: text, description: Any text.}

  - name: lower_case
    description: "A text in lower case, one character for each."
    arguments:
      - {name: text, description: A SQL expression.}

  - name: matches
    description: Whether a regular expression is found in a text.
    arguments:
      - {name: text, description: A SQL expression.}
      - {name: pattern, description: "The regular expression, unquoted."}

  - name: replace_all
    description: A text with every match replaced.
    arguments:
      - {name: text, description: A SQL expression.}
      - {name: pattern, description: "The regular expression, unquoted."}
      - {name: replacement, description: "Plain text, unquoted."}

  - name: json_fields
    description: A struct of some fields of a JSON text; NULL fields where it is not JSON.
    arguments:
      - {name: text, description: A SQL expression.}
      - {name: structure, description: "Field names to `string`, a list of it, or a nested mapping."}

  - name: list_item
    description: "One item of a list, or NULL."
    arguments:
      - {name: list, description: A SQL expression.}
      - {name: position, description: "From 1, or from -1 for the last."}

  - name: comma_joined
    description: "A list of texts as one text, with commas between them."
    arguments:
      - {name: list, description: A SQL expression.}

  - name: map_item
    description: "One value of a map, or NULL."
    arguments:
      - {name: map, description: A SQL expression.}
      - {name: key, description: "Plain text, unquoted."}

  - name: hash_key
    description: "A bigint hash of some values. It differs between engines, so no published value depends on it."
    arguments:
      - {name: columns, description: SQL expressions.}

  - name: quick_key
    description: >
      A cheaper `hash_key`, in which similar texts may collide. It is for other keys, and for texts
      where a collision only costs time.
    arguments:
      - {name: columns, description: SQL expressions.}

  - name: parse_time
    description: "A text as a UTC timestamp, or NULL."
    arguments:
      - {name: text, description: A SQL expression.}
      - {name: spelling, description: "`cookie`, `seconds` or `iso`."}

  - name: hours_since_1970
    description: The whole hours from 1970 to a timestamp.
    arguments:
      - {name: moment, description: A SQL expression.}

  - name: hex_to_int
    description: Hexadecimal digits as a bigint.
    arguments:
      - {name: digits, description: A SQL expression of at most 15 digits.}

  - name: one_bit
    description: A bigint with one bit set.
    arguments:
      - {name: position, description: A SQL expression from 0 to 62.}

  - name: small_side
    description: "Stands after `select`, and marks relations with a few rows for each period or project."
    arguments:
      - {name: names, description: "Their aliases, split by commas."}

  - name: write_parquet
    description: The statement that stages rows as Parquet.
    arguments:
      - {name: rows, description: "What can stand after `from`."}
      - {name: folder, description: Where to.}
      - {name: layout, description: "The build's partitioning, order and compression."}

  - name: digest
    description: "60 bits of a text's MD5, as a bigint that is the same on every engine."
    arguments:
      - {name: text, description: A SQL expression.}

  - name: lasting_key
    description: >
      A bigint digest of some texts that is the same on every engine, for keys that are stored and
      compared in a later run. It is slower than `hash_key`.
    arguments:
      - {name: columns, description: SQL expressions of the type string.}

  - name: spark_pattern
    description: A regular expression in RE2's syntax, as a literal that means the same in Java's.
    arguments:
      - {name: pattern, description: "The regular expression, unquoted."}

  - name: spark_type
    description: The type that Spark reads a JSON structure as.
    arguments:
      - {name: structure, description: "As for `json_fields`."}
