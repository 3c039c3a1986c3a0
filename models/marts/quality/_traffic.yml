models:
  - name: request_accounting
    description: >
      One row for each period and outcome. Every request is counted once, for ever.
    config:
      contract: {enforced: true}
      meta: {zone: retained}
    columns:
      - &period_start
        name: period_start
        data_type: timestamp
        description: '{{ doc("period_start") }}'
        config: {meta: {kind: period}}
      - name: outcome
        data_type: string
        description: "`published`, `withheld`, `wrong_ip`, `not_pageview`, `malformed` or `waiting`."
        config: {meta: {kind: listed}}
      - name: request_count
        data_type: bigint
        description: "The number of requests."
        config: {meta: {kind: measure}}

  - name: information_loss
    description: >
      One row for each period, agent type and field: the share of views that lost it, and the bits lost.
    config:
      contract: {enforced: true}
      meta: {zone: retained}
    columns:
      - *period_start
      - name: agent_type
        data_type: string
        description: "`user`, `spider` or `automated`; `all` in rows that do not tell them apart."
        config: {meta: {kind: listed, default: all}}
      - name: field
        data_type: string
        description: "A field that may be hidden."
        config: {meta: {kind: listed}}
      - name: view_count
        data_type: bigint
        description: '{{ doc("view_count") }}'
        config: {meta: {kind: measure}}
      - name: hidden_view_count
        data_type: bigint
        description: "Views that lost the field, withheld ones included. A title is lost also where its folder shows."
        config: {meta: {kind: measure}}
      - name: hidden_share
        data_type: double
        description: "`hidden_view_count` over `view_count`."
        config: {meta: {kind: measure}}
      - name: bits
        data_type: double
        description: "What the field told: -log2(a value's views / its parent's views), summed over views. NULL for titles."
        config: {meta: {kind: measure}}
      - name: bits_lost
        data_type: double
        description: "The part of `bits` that was hidden."
        config: {meta: {kind: measure}}
