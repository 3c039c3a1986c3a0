models:
  - name: int_device_requests
    description: >
      People's pageviews and redirects from logs that have the cookie field: one row for each that
      may stand for a device of its project, and counts of the rest.
    config:
      meta: {storage: follow, follows: stg_webrequests}
    columns:
      - {name: requested_in, data_type: timestamp, description: "The start of the request's `release_period`."}
      - &project {name: project, data_type: string, description: '{{ doc("project") }}'}
      - &project_family {name: project_family, data_type: string, description: '{{ doc("project_family") }}'}
      - &access_method {name: access_method, data_type: string, description: '{{ doc("access_method") }}'}
      - &country_code {name: country_code, data_type: string, description: '{{ doc("country_code") }}'}
      - &ip
        name: ip
        data_type: string
        description: "An IPv4 address, an IPv6 /64 or a host name."
        config: {meta: {kind: identifier}}
      - {name: last_access, data_type: date, description: "The date in the host's cookie; NULL for redirects."}
      - name: sent_no_cookies
        data_type: boolean
        description: "Whether the pageview had no cookie at all; NULL for redirects."
      - name: host_client_key
        data_type: bigint
        description: "For a cookieless request, a digest of IP, user agent, language, app install and host."
        config: {meta: {kind: personal}}
      - {name: last_access_global, data_type: date, description: "The date in the family's cookie."}
      - name: family_sent_no_cookies
        data_type: boolean
        description: "Whether the pageview or redirect had no cookie at all."
      - name: family_client_key
        data_type: bigint
        description: "Like `host_client_key`, without the host."
        config: {meta: {kind: personal}}
      - {name: request_count, data_type: bigint, description: "The number of requests."}

  - name: int_daily_family_devices
    description: One row for each day, project family and country of a release.
    config:
      meta: {storage: companion, feeds: int_daily_devices}
    columns: &family_columns
      - &period_start {name: period_start, data_type: timestamp, description: "The start of the day or month, in UTC."}
      - *project_family
      - *country_code
      - &underestimate {name: uniques_underestimate, data_type: bigint, description: '{{ doc("uniques_underestimate") }}'}
      - &offset {name: uniques_offset, data_type: bigint, description: '{{ doc("uniques_offset") }}'}
      - {name: uniques_estimate, data_type: bigint, description: '{{ doc("uniques_estimate") }}'}

  - name: int_monthly_family_devices
    description: One row for each month, project family and country of a release.
    config:
      meta: {storage: companion, feeds: int_monthly_devices}
    columns: *family_columns

  - name: int_daily_devices
    description: >
      The commit point of a day: one row for each device counted. The gate recounts both floors
      from these rows.
    config:
      meta:
        storage: release
        follows: stg_webrequests
        period: day
        if_empty: >-
          No unique devices were counted: these logs lack the last-access cookie field, or no person's
          pageview has the cookie in it. docs/unique-devices.md shows how to set and log it.
    data_tests:
      - min_distinct_per_bucket:
          name: daily_devices_have_min_ips
          arguments: &ip_floor
            column_name: ip
            bucket: &row [period_start, release, project, access_method, country_code]
            among: country_code is not null
            at_least: "{{ var('min_ips') }}"
            recorded_in: min_ips
      - min_rows_per_bucket:
          name: daily_devices_have_min_devices
          arguments: &device_floor
            bucket: *row
            among: country_code is not null
            at_least: "{{ var('min_devices') }}"
            recorded_in: min_devices
    columns: &release_columns
      - *period_start
      - *project
      - *access_method
      - name: country_code
        data_type: string
        description: "As published: the country, `Redacted` where pooled, and NULL where withheld."
      - {name: release, data_type: int, description: "The release's number: that of the last load it covers."}
      - *ip
      - *underestimate
      - *offset
      - {name: min_devices, data_type: int, description: "The setting at the time of release."}
      - {name: min_ips, data_type: int, description: "The setting at the time of release."}

  - name: int_monthly_devices
    description: >
      The commit point of a month, counted from all its requests. It is not the sum of its days.
    config:
      meta:
        storage: release
        follows: stg_webrequests
        period: month
        needs_retention: {days: 35, once_logged: [last_access, last_access_global, sent_no_cookies]}
    data_tests:
      - min_distinct_per_bucket: {name: monthly_devices_have_min_ips, arguments: *ip_floor}
      - min_rows_per_bucket: {name: monthly_devices_have_min_devices, arguments: *device_floor}
    columns: *release_columns
