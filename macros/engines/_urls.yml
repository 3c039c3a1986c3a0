macros:
  - name: quickly_decoded
    description: "A text with its percent escapes undone, where the engine can do that without Python; else NULL."
    arguments:
      - {name: text, description: A SQL expression.}
