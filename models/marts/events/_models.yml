models:
  - name: events_sanitized
    description: >
      What the allow-list lets through, in `retained/events_sanitized/<table>/`. Each table has
      `period_start` and the listed fields of its own events. The columns below are the model's
      receipt for what it wrote, and are not stored.
    config:
      meta: {zone: retained, storage: allow_list}
    columns:
      - &period_start
        name: period_start
        data_type: timestamp
        description: "The events' day in UTC; NULL for unreadable ones."
        config: {meta: {kind: period}}
      - &event_table
        name: event_table
        data_type: string
        description: '{{ doc("event_table") }}'
        config: {meta: {kind: listed}}
      - &event_count
        name: event_count
        data_type: bigint
        description: "The number of events."
        config: {meta: {kind: measure}}

  - name: event_accounting
    description: >
      One row for each day, event table and outcome, listed or not. It is not public, since its
      totals would give the withheld cells of `edit_count_buckets_daily` away.
    config:
      contract: {enforced: true}
      meta: {zone: retained, additive: true}
    columns:
      - *period_start
      - *event_table
      - name: outcome
        data_type: string
        description: "`read`, or `unreadable` for what is not a JSON object with a plausible time."
        config: {meta: {kind: listed}}
      - *event_count

  - name: event_tallies
    description: >
      The events of `event_accounting` by their hour and roughly their length. Once a day's raw
      events are gone, this helps to tell a new event from an old file that is read again.
    config:
      contract: {enforced: true}
      meta: {zone: retained, additive: true}
    columns:
      - *period_start
      - *event_table
      - {name: mark, data_type: int, description: '{{ doc("event_mark") }}', config: {meta: {kind: listed}}}
      - *event_count

  - name: edit_count_buckets_daily
    description: >
      One row for each day, event table and edit-count bucket that has at least `min_editors`
      distinct editors, none with over `max_ip_share` of its events. Other cells are left out.
    config:
      contract: {enforced: true}
      meta: {zone: public, additive: true}
    data_tests:
      - equals_private_rows:
          name: edit_counts_equal_their_private_rows
          arguments:
            held_in: ref('int_released_edit_counts')
            period: cast(day as timestamp)
            private_rows: >
              select *, cast(period_start as date) as day
              from {{ ref('int_released_edit_counts') }}
              where is_published
            measures: [event_count]
            columns: [day, event_table, edit_count_bucket]
    columns:
      - {name: day, data_type: date, description: "The day, in UTC.", config: {meta: {kind: period}}}
      - *event_table
      - name: edit_count_bucket
        data_type: string
        description: '{{ doc("edit_count_bucket") }}'
        config: {meta: {kind: listed}}
      - *event_count
