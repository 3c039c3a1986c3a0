macros:
  - name: count_bucket
    description: >
      The label of the bucket that a count falls in. NULL, negative, fractional and unreadable
      counts get NULL. It also works in a project that installs this one as a package.
    arguments:
      - {name: count, type: string, description: "A SQL expression: a number, or text that spells one."}
      - name: buckets
        type: any
        description: >
          A relation with the columns `lowest` and `bucket`, or a mapping from lowest count to
          label. The default is the edit-count buckets.

  - name: edit_count_buckets
    description: The default buckets of `count_bucket`.

  - name: editor_or_network
    description: An editor as crowds count them. One that is an IP stands for its network.
    arguments:
      - {name: editor, type: string, description: "A SQL expression: an editor's name or id, or a canonical IP."}

  - name: event_time
    description: >
      An event's time in UTC, from ISO 8601, MediaWiki's 14 digits or a Unix time; else NULL.
    arguments:
      - {name: text, type: string, description: "A SQL expression of the type string."}
