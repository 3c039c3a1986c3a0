models:
  - name: pageviews_sanitized
    description: >
      One row for each period, safe bucket, page, referrer and campaign. Every bucket has at least
      `min_ips` networks and `min_pages` pages, and no network made more than `max_ip_share` of its
      views. A hidden value reads `Redacted`. A row can have one view, so the table is not public.
    config:
      contract: {enforced: true}
      meta:
        zone: retained
        additive: true
        repeats: int_released_buckets
        # Short keys sort in half the time. They are made of published values alone.
        order:
          - project
          - country_code
          - >-
            hash(language_variant, access_method, agent_type, continent, country, subdivision, city,
            os_family, os_major, os_minor, browser_family, browser_major, device_family,
            app_version, zero_carrier)
          - hash(page_title, referer_class, referer_name, campaign)
    data_tests:
      - hidden_with_parent:
          name: hidden_parents_hide_their_children
      - equals_private_rows:
          name: pageviews_equal_their_private_rows
          arguments:
            held_in: ref('int_released_views')
            private_rows: >
              select
              *, if(shows_title, page, coalesce(folder, 'Redacted')) as page_title, 1 as view_count
              from {{ ref('int_released_views') }}
              where outcome = 'published'
            measures: [view_count]
            columns: [page_title, referer_class, referer_name, campaign]
            lookup: ref('int_released_buckets')
            lookup_key: [release, bucket_key]
    columns:
      - name: period_start
        data_type: timestamp
        description: '{{ doc("period_start") }}'
        config: {meta: {kind: period}}
      - &project
        name: project
        data_type: string
        description: '{{ doc("project") }}'
        config: {meta: {kind: listed}}
      - name: language_variant
        data_type: string
        description: '{{ doc("language_variant") }}'
        config: {meta: {kind: listed}}
      - &access_method
        name: access_method
        data_type: string
        description: '{{ doc("access_method") }}'
        config: {meta: {kind: listed}}
      - &agent_type
        name: agent_type
        data_type: string
        description: '{{ doc("agent_type") }}'
        config: {meta: {kind: listed}}
      - &continent
        name: continent
        data_type: string
        description: '{{ doc("continent") }}'
        config: {meta: {kind: place}}
      - &country
        name: country
        data_type: string
        description: '{{ doc("country") }}'
        config: {meta: {kind: place}}
      - &country_code
        name: country_code
        data_type: string
        description: '{{ doc("country_code") }}'
        config: {meta: {kind: place}}
      - name: subdivision
        data_type: string
        description: '{{ doc("subdivision") }}'
        config: {meta: {kind: place}}
      - {name: city, data_type: string, description: '{{ doc("city") }}', config: {meta: {kind: place}}}
      - &os_family
        name: os_family
        data_type: string
        description: '{{ doc("os_family") }}'
        config: {meta: {kind: software}}
      - name: os_major
        data_type: string
        description: '{{ doc("os_major") }}'
        config: {meta: {kind: software}}
      - name: os_minor
        data_type: string
        description: '{{ doc("os_minor") }}'
        config: {meta: {kind: software}}
      - &browser_family
        name: browser_family
        data_type: string
        description: '{{ doc("browser_family") }}'
        config: {meta: {kind: software}}
      - &browser_major
        name: browser_major
        data_type: string
        description: '{{ doc("browser_major") }}'
        config: {meta: {kind: software}}
      - name: device_family
        data_type: string
        description: '{{ doc("device_family") }}'
        config: {meta: {kind: software}}
      - name: app_version
        data_type: string
        description: '{{ doc("app_version") }}'
        config: {meta: {kind: software}}
      - name: zero_carrier
        data_type: string
        description: '{{ doc("zero_carrier") }}'
        config: {meta: {kind: place}}
      - &page_title
        name: page_title
        data_type: string
        description: '{{ doc("page_title") }}'
        config: {meta: {kind: page}}
      - &referer_class
        name: referer_class
        data_type: string
        description: '{{ doc("referer_class") }}'
        config: {meta: {kind: listed, default: unknown}}
      - &referer_name
        name: referer_name
        data_type: string
        description: '{{ doc("referer_name") }}'
        config: {meta: {kind: page, default: unknown}}
      - name: campaign
        data_type: string
        description: '{{ doc("campaign") }}'
        config: {meta: {kind: page, default: unknown}}
      - &view_count
        name: view_count
        data_type: bigint
        description: '{{ doc("view_count") }}'
        config: {meta: {kind: measure}}

  - name: pageviews_by_page_daily
    description: >
      Views by day and page: a sum over all released views.
    config:
      contract: {enforced: true}
      meta: {zone: public}
    columns:
      - &day {name: day, data_type: date, description: "The day, in UTC.", config: {meta: {kind: period}}}
      - *project
      - *agent_type
      - *page_title
      - *view_count

  - name: pageviews_by_country_daily
    description: >
      Views by day and country: a sum over all released views. A protected country and its
      continent read `Redacted`.
    config:
      contract: {enforced: true}
      meta: {zone: public}
    columns:
      - *day
      - *project
      - *agent_type
      - *access_method
      - *continent
      - *country
      - *country_code
      - *view_count

  - name: pageviews_by_browser_daily
    description: >
      Views by day, system and browser: a sum over all released views.
    config:
      contract: {enforced: true}
      meta: {zone: public}
    columns:
      - *day
      - *project
      - *agent_type
      - *access_method
      - *os_family
      - *browser_family
      - *browser_major
      - *view_count

  - name: pageviews_by_referer_daily
    description: >
      Views by day and by where their readers came from: a sum over all released views.
    config:
      contract: {enforced: true}
      meta: {zone: public}
    columns:
      - *day
      - *project
      - *agent_type
      - *referer_class
      - *referer_name
      - *view_count

  - name: pageviews_by_page_hourly
    description: >
      Views by hour, access method and page: a sum over all released views. It has rows only for
      hours released under `site: wikimedia`, as on a smaller site the hour points at the reader.
    config:
      contract: {enforced: true}
      meta: {zone: public, optional: true}
    columns:
      - {name: hour, data_type: timestamp, description: "The start of the hour, in UTC.", config: {meta: {kind: period}}}
      - *project
      - *access_method
      - *agent_type
      - *page_title
      - *view_count
