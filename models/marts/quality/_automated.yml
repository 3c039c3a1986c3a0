models:
  - name: automated_views_daily
    description: >
      One row for each day and rule, with the pageviews that the rule made `automated`. Those of
      wrong IPs are among them.
    config:
      contract: {enforced: true}
      meta: {zone: retained, additive: true}
    columns:
      - name: day
        data_type: date
        description: "The day, in UTC."
        config: {meta: {kind: period}}
      - name: rule
        data_type: string
        description: '{{ doc("automated_rule") }}'
        config: {meta: {kind: listed}}
      - name: view_count
        data_type: bigint
        description: '{{ doc("view_count") }}'
        config: {meta: {kind: measure}}
