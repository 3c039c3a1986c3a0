models:
  - name: int_released_buckets
    description: >
      One row for each published bucket of a release, with its published values.
    config:
      meta: {storage: release}
    data_tests:
      - hidden_with_parent:
          name: released_parents_hide_their_children
      - unique:
          name: a_bucket_has_one_set_of_values
          arguments:
            column_name: (release, bucket_key)
    columns:
      - &period_start {name: period_start, data_type: timestamp, description: '{{ doc("period_start") }}'}
      - &release
        name: release
        data_type: int
        description: "The release's number: that of the last load it covers."
      - &bucket_key {name: bucket_key, data_type: bigint, description: "Names the bucket as published."}
      - &project {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: language_variant, data_type: string, description: '{{ doc("language_variant") }}'}
      - {name: access_method, data_type: string, description: '{{ doc("access_method") }}'}
      - {name: agent_type, data_type: string, description: '{{ doc("agent_type") }}'}
      - {name: continent, data_type: string, description: '{{ doc("continent") }}'}
      - {name: country, data_type: string, description: '{{ doc("country") }}'}
      - {name: country_code, data_type: string, description: '{{ doc("country_code") }}'}
      - {name: subdivision, data_type: string, description: '{{ doc("subdivision") }}'}
      - {name: city, data_type: string, description: '{{ doc("city") }}'}
      - {name: os_family, data_type: string, description: '{{ doc("os_family") }}'}
      - {name: os_major, data_type: string, description: '{{ doc("os_major") }}'}
      - {name: os_minor, data_type: string, description: '{{ doc("os_minor") }}'}
      - {name: browser_family, data_type: string, description: '{{ doc("browser_family") }}'}
      - {name: browser_major, data_type: string, description: '{{ doc("browser_major") }}'}
      - {name: device_family, data_type: string, description: '{{ doc("device_family") }}'}
      - {name: app_version, data_type: string, description: '{{ doc("app_version") }}'}
      - {name: zero_carrier, data_type: string, description: '{{ doc("zero_carrier") }}'}

  - name: int_released_loss
    description: >
      One row for each release, agent type and field, with what was hidden.
    config:
      meta: {storage: release}
    columns:
      - *period_start
      - name: agent_type
        data_type: string
        description: '{{ doc("agent_type") }}'
        config: {meta: {default: all}}
      - {name: field, data_type: string, description: "A field that may be hidden."}
      - {name: view_count, data_type: bigint, description: '{{ doc("view_count") }}'}
      - name: hidden_view_count
        data_type: bigint
        description: "Views that lost the field, withheld ones included."
      - {name: microbits, data_type: bigint, description: "Millionths of a bit that the field carried."}
      - name: microbits_lost
        data_type: bigint
        description: "Millionths of a bit that were hidden."

  - name: int_released_views
    description: >
      The release, and the traffic area's commit point: one row for each pageview of a closed
      period. The gate recounts every threshold from these rows.
    config:
      meta: {storage: release, marts: [pageviews_sanitized]}
    data_tests:
      - min_distinct_per_bucket:
          name: buckets_have_min_ips
          arguments:
            column_name: network
            bucket: [release, bucket_key]
            among: outcome = 'published'
            at_least: "{{ var('min_ips') }}"
            recorded_in: min_ips
      - min_distinct_per_bucket:
          name: buckets_have_min_pages
          arguments:
            column_name: page
            bucket: [release, bucket_key]
            among: outcome = 'published'
            at_least: "{{ var('min_pages') }}"
            recorded_in: min_pages
      - max_share_per_bucket:
          name: no_ip_dominates_a_bucket
          arguments:
            column_name: network
            bucket: [release, bucket_key]
            among: outcome = 'published'
            at_most: "{{ var('max_ip_share') }}"
            recorded_in: max_ip_share
      - shown_values_are_true:
          name: shown_values_are_true_of_every_view
          arguments:
            buckets: ref('int_released_buckets')
            places: ref('int_places')
            clients: ref('int_clients')
      - titles_are_common:
          name: format_1_titles_have_min_page_ips
      - released_text_is_known:
          name: released_text_is_known
    columns:
      - *period_start
      - *release
      - {name: outcome, data_type: string, description: "`published`, `withheld` or `wrong_ip`."}
      - *bucket_key
      - *project
      - {name: place_key, data_type: bigint, description: "Names the view's row of `int_places`."}
      - {name: client_key, data_type: bigint, description: "Names the view's row of `int_clients`."}
      - name: agent_type
        data_type: string
        description: '{{ doc("agent_type") }}'
        config: {meta: {backfill: "if(is_spider, 'spider', 'user')"}}
      - name: network
        data_type: string
        description: "The client's network. Releases of format 1 counted addresses, and have those here."
        config: {meta: {kind: identifier, backfill: ip}}
      - name: page
        data_type: string
        description: "The page's title before any is hidden."
        config: {meta: {kind: personal}}
      - {name: shows_title, data_type: boolean, description: "Whether the title is published."}
      - name: folder
        data_type: string
        description: "The folder that shows in place of the title, if any."
      - name: referer_class
        data_type: string
        description: '{{ doc("referer_class") }}'
        config: &unknown {meta: {default: unknown}}
      - {name: referer_name, data_type: string, description: '{{ doc("referer_name") }}', config: *unknown}
      - {name: campaign, data_type: string, description: '{{ doc("campaign") }}', config: *unknown}
      - name: is_format_1
        data_type: boolean
        description: "Whether the release was made when a title needed `min_page_ips` addresses in its period, and other text nothing."
        config: {meta: {default: true}}
      - {name: is_wikimedia, data_type: boolean, description: "Whether `site` was `wikimedia`."}
      - {name: min_ips, data_type: int, description: "The setting at the time of release."}
      - {name: min_pages, data_type: int, description: "The setting at the time of release."}
      - {name: max_ip_share, data_type: double, description: "The setting at the time of release."}
      - {name: min_page_ips, data_type: int, description: "The setting at the time of release."}
      - {name: public_pages, data_type: string, description: "The setting at the time of release."}
