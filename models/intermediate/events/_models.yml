models:
  - name: int_edit_counts
    description: >
      One row for each day, table, bucket and editor of a load, for the tables that list a field as
      `edit_count_bucket`.
    config:
      meta: {storage: edit_counts, period: day}
    columns:
      - &period_start {name: period_start, data_type: timestamp, description: "The day, in UTC."}
      - &event_table {name: event_table, data_type: string, description: '{{ doc("event_table") }}'}
      - &bucket {name: edit_count_bucket, data_type: string, description: '{{ doc("edit_count_bucket") }}'}
      - &editor
        name: editor
        data_type: string
        description: "The table's `__editor__`, or the IP if it declares none; NULL if the event lacks it."
        config: {meta: {kind: identifier}}
      - &sender
        name: sender
        data_type: string
        description: "The editor, or else the IP. Events that have neither count as one sender's."
        config: {meta: {kind: identifier, backfill: editor}}
      - &event_count {name: event_count, data_type: bigint, description: "The editor's events."}

  - name: int_released_edit_counts
    description: >
      The release of edit counts: the rows of `int_edit_counts` for each closed day, judged. An
      editor or sender that is an IP stands here as its network.
    config:
      meta: {storage: release, period: day, marts: [edit_count_buckets_daily]}
    data_tests:
      - min_distinct_per_bucket:
          name: edit_count_cells_have_min_editors
          arguments:
            column_name: editor
            bucket: [period_start, release, event_table, edit_count_bucket]
            among: is_published
            at_least: "{{ var('min_editors') }}"
            recorded_in: min_editors
      - max_share_per_bucket:
          name: edit_count_cells_have_no_dominant_editor
          arguments:
            column_name: sender
            bucket: [period_start, release, event_table, edit_count_bucket]
            weight: event_count
            among: is_published and max_ip_share is not null
            at_most: "{{ var('max_ip_share') }}"
            recorded_in: max_ip_share
    columns:
      - *period_start
      - {name: release, data_type: int, description: "The release's number: that of the last load it covers."}
      - *event_table
      - *bucket
      - *editor
      - *sender
      - *event_count
      - {name: is_published, data_type: boolean, description: "Whether the cell has a crowd of editors."}
      - {name: min_editors, data_type: int, description: "The setting at the time of the release."}
      - {name: max_ip_share, data_type: double, description: "Likewise. NULL in format 1, which had no such rule."}

unit_tests:
  - name: edit_counts_land_in_their_buckets
    description: Both ends of every bucket, by the real seed. Each editor is named after their count.
    model: int_edit_counts
    given:
      - input: ref('event_accounting')
        format: sql
        rows: select 1 as unused
      - input: ref('edit_count_buckets')
        format: sql
        rows: select * from datadiet.edit_count_buckets
      - input: source('inputs', 'edit_counts')
        format: sql
        rows: |
          select
              timestamp '2027-01-01' as period_start, 'edit' as event_table, edit_count,
              true as names_editors, coalesce(edit_count, 'null') as editor_id, cast(null as string) as client
          from (
              values ('0'), ('1'), ('4'), ('5'), ('99'), ('100'), ('999'), ('1000'), ('17840'),
                  (null), ('-1'), ('many'), ('2.5'), ('NaN'), ('Infinity')
          ) as counts (edit_count)
    expect:
      format: csv
      rows: |
        editor,edit_count_bucket
        0,0 edits
        1,1-4 edits
        4,1-4 edits
        5,5-99 edits
        99,5-99 edits
        100,100-999 edits
        999,100-999 edits
        1000,1000+ edits
        17840,1000+ edits
