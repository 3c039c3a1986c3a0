models:
  - name: int_device_requests
    description: >
      People's pageviews and redirects from logs that have the cookie field: one row for each that
      may stand for a device, and counts of the rest.
    config:
      meta: {storage: release}
    columns:
      - {name: requested_in, data_type: timestamp, description: "The start of the request's `release_period`."}
      - name: project
        data_type: string
        description: '{{ doc("project") }}'
        config: {meta: {backfill: "if(project like 'www.%.%', substr(project, 5), project)"}}
      - &project_family {name: project_family, data_type: string, description: '{{ doc("project_family") }}'}
      - &access_method {name: access_method, data_type: string, description: '{{ doc("access_method") }}'}
      - &country_code {name: country_code, data_type: string, description: '{{ doc("country_code") }}'}
      - name: network
        data_type: string
        description: "The client's network; NULL in a row of counts."
        config:
          meta:
            kind: identifier
            backfill: if(ip like '%/64', regexp_extract(ip, '^([0-9a-f]+:){1,3}'), rtrim(ip, '0123456789'))
      - name: client_key
        data_type: bigint
        description: "A hash of IP, user agent, language and app install; NULL in a row of counts."
        config: {meta: {kind: personal, backfill: "if(ip is null, null, hash(ip) >> 1)"}}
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

  - name: int_daily_devices
    description: >
      The commit point of a day: one row for each device of a project. The gate recounts the floors
      from these rows.
    config:
      meta:
        rows_from: int_device_requests
        storage: release
        period: day
        marts: [unique_devices_daily]
        if_empty: >-
          No unique devices were counted: these logs lack the last-access cookie field, or no person's
          pageview has the cookie in it. docs/cookie.md shows how to set and log it.
    data_tests:
      - devices_meet_floors:
          name: daily_devices_meet_floors
          arguments: &by_project {dimensions: [project, access_method]}
      - sites_are_known:
          name: daily_device_projects_are_known
          arguments: {column_name: project, period: day}
    columns: &project_columns
      - &period_start {name: period_start, data_type: timestamp, description: "The start of the day or month, in UTC."}
      - {name: project, data_type: string, description: "The project, or `Redacted` where it is not known."}
      - *access_method
      - &shown_code
        name: country_code
        data_type: string
        description: "As shown: the country, `Redacted` where pooled, and NULL where withheld."
      - &release
        name: release
        data_type: int
        description: "The release's number: that of the last load it covers."
      - name: network
        data_type: string
        description: "The client's network. Releases of format 1 counted addresses, and have those."
        config: {meta: {kind: identifier, backfill: ip}}
      - &client_key
        name: client_key
        data_type: bigint
        description: "Tells clients apart."
        config: {meta: {kind: personal}}
      - &underestimate {name: uniques_underestimate, data_type: bigint, description: '{{ doc("uniques_underestimate") }}'}
      - &offset {name: uniques_offset, data_type: bigint, description: '{{ doc("uniques_offset") }}'}
      - &counted_from
        name: counted_from
        data_type: date
        description: "The first day that was counted. NULL marks a release of format 1, which keeps its own rules."
      - &min_devices {name: min_devices, data_type: int, description: "The setting at the time of release."}
      - &min_ips {name: min_ips, data_type: int, description: "The setting at the time of release."}
      - &max_ip_share {name: max_ip_share, data_type: double, description: "The setting at the time of release."}

  - name: int_monthly_devices
    description: >
      The commit point of a month, counted from all its requests. It is not the sum of its days.
    config:
      meta:
        rows_from: int_device_requests
        storage: release
        period: month
        marts: [unique_devices_monthly]
        needs_retention: {days: 35, once_logged: [last_access, last_access_global, sent_no_cookies]}
    data_tests:
      - devices_meet_floors: {name: monthly_devices_meet_floors, arguments: *by_project}
      - sites_are_known:
          name: monthly_device_projects_are_known
          arguments: {column_name: project, period: month}
    columns: *project_columns

  - name: int_daily_family_devices
    description: One row for each device of a project family on a day. It commits with `int_daily_devices`.
    config:
      meta:
        rows_from: int_device_requests
        storage: release
        period: day
        marts: [unique_devices_by_family_daily]
    data_tests:
      - devices_meet_floors:
          name: daily_family_devices_meet_floors
          arguments: &by_family {dimensions: [project_family]}
      - sites_are_known:
          name: daily_device_families_are_known
          arguments: {column_name: project_family, period: day}
    columns: &family_columns
      - *period_start
      - {name: project_family, data_type: string, description: "The family, or `Redacted` where none of its projects is known."}
      - *shown_code
      - *release
      - name: network
        data_type: string
        description: "The client's network. Releases of format 1 have only sums, and so none."
        config: {meta: {kind: identifier}}
      - *client_key
      - *underestimate
      - *offset
      - *counted_from
      - *min_devices
      - *min_ips
      - *max_ip_share

  - name: int_monthly_family_devices
    description: One row for each device of a project family in a month. It commits with `int_monthly_devices`.
    config:
      meta:
        rows_from: int_device_requests
        storage: release
        period: month
        marts: [unique_devices_by_family_monthly]
    data_tests:
      - devices_meet_floors: {name: monthly_family_devices_meet_floors, arguments: *by_family}
      - sites_are_known:
          name: monthly_device_families_are_known
          arguments: {column_name: project_family, period: month}
    columns: *family_columns

sources:
  - name: history
    schema: datadiet_history
    quoting: {database: false, schema: false, identifier: false}
    tables:
      - {name: int_daily_devices, description: &earlier The earlier releases of the same periods.}
      - {name: int_monthly_devices, description: *earlier}
      - {name: int_daily_family_devices, description: *earlier}
      - {name: int_monthly_family_devices, description: *earlier}
