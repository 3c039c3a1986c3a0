models:
  - name: int_places
    description: >
      One row for each period, place and set of fields that are never hidden.
    config:
      meta: {storage: companion, feeds: int_released_views}
    columns:
      - &period_start {name: period_start, data_type: timestamp, description: '{{ doc("period_start") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: language_variant, data_type: string, description: '{{ doc("language_variant") }}'}
      - {name: access_method, data_type: string, description: '{{ doc("access_method") }}'}
      - {name: agent_type, data_type: string, description: '{{ doc("agent_type") }}'}
      - {name: continent, data_type: string, description: '{{ doc("continent") }}'}
      - {name: country, data_type: string, description: '{{ doc("country") }}'}
      - {name: country_code, data_type: string, description: '{{ doc("country_code") }}'}
      - {name: subdivision, data_type: string, description: '{{ doc("subdivision") }}'}
      - {name: city, data_type: string, description: '{{ doc("city") }}'}
      - &view_count {name: view_count, data_type: bigint, description: '{{ doc("view_count") }}'}
      - {name: continent_bits, data_type: double, description: "Bits a view."}
      - {name: country_bits, data_type: double, description: "Bits a view."}
      - {name: subdivision_bits, data_type: double, description: "Bits a view."}
      - {name: city_bits, data_type: double, description: "Bits a view."}
      - &place_key {name: place_key, data_type: bigint, description: "Names a row of `int_places`."}

  - name: int_clients
    description: >
      One row for each period and kind of client.
    config:
      meta: {storage: companion, feeds: int_released_views}
    columns:
      - *period_start
      - {name: os_family, data_type: string, description: '{{ doc("os_family") }}'}
      - {name: os_major, data_type: string, description: '{{ doc("os_major") }}'}
      - {name: os_minor, data_type: string, description: '{{ doc("os_minor") }}'}
      - {name: browser_family, data_type: string, description: '{{ doc("browser_family") }}'}
      - {name: browser_major, data_type: string, description: '{{ doc("browser_major") }}'}
      - {name: device_family, data_type: string, description: '{{ doc("device_family") }}'}
      - {name: app_version, data_type: string, description: '{{ doc("app_version") }}'}
      - {name: zero_carrier, data_type: string, description: '{{ doc("zero_carrier") }}'}
      - *view_count
      - {name: os_family_bits, data_type: double, description: "Bits a view."}
      - {name: os_major_bits, data_type: double, description: "Bits a view."}
      - {name: os_minor_bits, data_type: double, description: "Bits a view."}
      - {name: browser_family_bits, data_type: double, description: "Bits a view."}
      - {name: browser_major_bits, data_type: double, description: "Bits a view."}
      - {name: device_family_bits, data_type: double, description: "Bits a view."}
      - {name: app_version_bits, data_type: double, description: "Bits a view."}
      - {name: zero_carrier_bits, data_type: double, description: "Bits a view."}
      - &client_key {name: client_key, data_type: bigint, description: "Names a row of `int_clients`."}

  - name: int_fingerprint_buckets
    description: >
      One row for each fingerprint bucket: a place and a client.
    config:
      meta: {storage: scratch, feeds: int_released_views}
    columns:
      - *place_key
      - *client_key
      - *view_count
      - &fingerprint_key {name: fingerprint_key, data_type: bigint, description: "Names a fingerprint bucket."}
      - name: is_surely_safe
        data_type: boolean
        description: "Whether bounds prove that it meets all thresholds. The others are counted exactly."

  - name: int_doubtful_views
    description: >
      One row for each IP and page of a bucket that is not surely safe.
    config:
      meta: {storage: scratch, feeds: int_released_views}
    columns:
      - *fingerprint_key
      - {name: network_key, data_type: bigint, description: "A hash of the IP.", config: {meta: {kind: personal}}}
      - {name: page_key, data_type: bigint, description: "A hash of the page."}
      - *view_count

  - name: int_unsafe_buckets
    description: >
      One row for each bucket that must merge with others.
    config:
      meta: {storage: scratch, feeds: int_released_views, order: [neighbourhood_key, place_key]}
    columns:
      - *fingerprint_key
      - *place_key
      - *client_key
      - {name: ip_count, data_type: int, description: "Distinct IPs."}
      - {name: top_ip_views, data_type: bigint, description: "The views of the busiest IP."}
      - *view_count
      - {name: page_sketch, data_type: bigint, description: "One bit for each page."}
      - name: neighbourhood_key
        data_type: bigint
        description: "Keeps buckets that are likely to merge together, which makes voting faster."

  - name: int_round_1
    description: >
      One row for each unsafe bucket that round 1 of voting places.
    config:
      meta: {storage: scratch, feeds: int_released_views}
    columns:
      - *fingerprint_key
      - &bucket_key {name: bucket_key, data_type: bigint, description: "Names the bucket as published."}
      - &pattern
        name: pattern
        data_type: int
        description: "The row of `generalization_patterns` that says what is shown."

  - name: int_round_2
    description: >
      One row for each unsafe bucket that round 2 of voting places.
    config:
      meta: {storage: scratch, feeds: int_released_views}
    columns:
      - *fingerprint_key
      - *bucket_key
      - *pattern

  - name: int_round_3
    description: >
      One row for each unsafe bucket that round 3 of voting places.
    config:
      meta: {storage: scratch, feeds: int_released_views}
    columns:
      - *fingerprint_key
      - *bucket_key
      - *pattern

  - name: int_round_4
    description: >
      One row for each unsafe bucket that round 4 of voting places.
    config:
      meta: {storage: scratch, feeds: int_released_views}
    columns:
      - *fingerprint_key
      - *bucket_key
      - *pattern

  - name: int_round_5
    description: >
      One row for each unsafe bucket that round 5 of voting places.
    config:
      meta: {storage: scratch, feeds: int_released_views}
    columns:
      - *fingerprint_key
      - *bucket_key
      - *pattern

  - name: int_round_6
    description: >
      One row for each unsafe bucket that round 6 of voting places.
    config:
      meta: {storage: scratch, feeds: int_released_views}
    columns:
      - *fingerprint_key
      - *bucket_key
      - *pattern

  - name: int_round_7
    description: >
      One row for each unsafe bucket that round 7 of voting places.
    config:
      meta: {storage: scratch, feeds: int_released_views}
    columns:
      - *fingerprint_key
      - *bucket_key
      - *pattern

  - name: int_placements
    description: >
      One row for each fingerprint bucket that is published, merged or not.
    config:
      meta: {storage: scratch, feeds: int_released_views}
    columns:
      - *fingerprint_key
      - *place_key
      - *client_key
      - *view_count
      - *bucket_key
      - *pattern
