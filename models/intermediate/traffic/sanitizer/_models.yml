# Models with a column for each field take their columns from `request_fields()`, and list none here.
models:
  - name: int_places
    description: >
      One row for each period, place, access method and set of fields that are never hidden, named
      by `place_key`. It has the fields, `view_count`, the bits of each field as `<field>_bits`, and
      for each depth of a hierarchy a key and a cost.
    config:
      meta: {storage: release}

  - name: int_clients
    description: >
      One row for each period and kind of client, named by `client_key`, with columns like those of
      `int_places`.
    config:
      meta: {storage: release}

  - name: int_fingerprint_buckets
    description: >
      One row for each fingerprint bucket: a place and a client.
    config:
      meta: {storage: scratch}
    columns:
      - &place_key {name: place_key, data_type: bigint, description: "Names a row of `int_places`."}
      - &client_key {name: client_key, data_type: bigint, description: "Names a row of `int_clients`."}
      - &view_count {name: view_count, data_type: bigint, description: '{{ doc("view_count") }}'}
      - &fingerprint_key {name: fingerprint_key, data_type: bigint, description: "Names a fingerprint bucket."}
      - name: is_surely_safe
        data_type: boolean
        description: "Whether bounds prove that it meets all thresholds. The others are counted exactly."

  - name: int_doubtful_views
    description: >
      One row for each network and page of a bucket that is not surely safe.
    config:
      meta: {storage: scratch}
    columns:
      - *fingerprint_key
      - {name: network_key, data_type: bigint, description: "A hash of the network.", config: {meta: {kind: personal}}}
      - {name: page_key, data_type: bigint, description: "A hash of the page."}
      - *view_count

  - name: int_unsafe_buckets
    description: >
      One row for each bucket that must merge with others: its exact counts, a sketch of its pages,
      the keys and costs of its place and client, and a `digest` that breaks ties alike on every engine.
    config:
      meta:
        storage: scratch
        # Voting is faster when buckets that may merge lie together.
        order: [fixed_key, access_key_1, geography_key_2, os_key_1]

  - name: int_votes
    description: >
      One row for each unsafe bucket that a round of voting places, and another each time that it
      moves to help a last resort.
    config:
      meta: {storage: scratch, repeat_while: buckets_left_to_place}
    columns:
      - *fingerprint_key
      - &bucket_key {name: bucket_key, data_type: bigint, description: "Names the bucket as released."}
      - &pattern
        name: pattern
        data_type: int
        description: "The row of `generalization_patterns` that says what is shown."
      - {name: cost, data_type: int, description: "What each view loses, in thousandths of a bit."}
      - name: spare_views
        data_type: bigint
        description: "At least this many more of the merged bucket's views could be its busiest network's."
      - {name: round, data_type: int, description: "The round that placed it, from 1."}
      - {name: former_round, data_type: int, description: "The round of the row that this one replaces; 0 for none."}

  - name: int_placements
    description: >
      One row for each fingerprint bucket that is released, merged or not.
    config:
      meta: {storage: scratch}
    columns:
      - *fingerprint_key
      - *place_key
      - *client_key
      - *view_count
      - *bucket_key
      - *pattern

sources:
  - name: history
    schema: datadiet_history
    quoting: {database: false, schema: false, identifier: false}
    tables:
      - {name: int_votes, description: The votes of the earlier rounds.}
