unit_tests:
  - name: a_device_counts_once_whatever_its_ip
    description: A reader last seen on 1 September opens two pages on 15 October, from two networks.
    model: int_daily_devices
    given:
      - input: ref('int_device_requests')
        format: sql
        rows: |
          select *, 'site' as project, 'desktop' as access_method, 'ES' as country_code,
            network as host_client_key, network as client_key, 1 as request_count
          from (values
            (timestamp '2021-10-15', '192.0.1.', date '2021-09-01', false),
            (timestamp '2021-10-15', '192.0.2.', date '2021-10-15', false)
          ) as requests (requested_in, network, last_access, sent_no_cookies)
      - &no_history
        input: source('history', 'counted_requests')
        format: sql
        rows: |
          select *, 'site' as project, 'desktop' as access_method, 'ES' as country_code,
            network as host_client_key, network as client_key, 1 as request_count
          from (values
            (timestamp '2000-01-01', '192.0.0.', date '2000-01-01', false)
          ) as requests (requested_in, network, last_access, sent_no_cookies)
      - &no_release
        input: source('history', 'int_daily_devices')
        format: sql
        rows: &earlier select timestamp '2000-01-01' as period_start, 'site' as project, date '2000-01-01' as counted_from
      - &no_views {input: ref('int_released_views'), format: sql, rows: select 1 as unused}
      - &no_verdicts
        input: ref('int_known_text')
        format: sql
        rows: |
          select timestamp '2000-01-01' as period_start, 1 as release, 'project' as field, '-' as project,
            'site' as text, 'site' as shown_as
      - {input: ref('int_daily_family_devices'), format: sql, rows: select 1 as unused}
    expect:
      rows:
        - {period_start: "2021-10-15", network: 192.0.1., uniques_underestimate: 1, uniques_offset: 0}

  - name: days_end_at_midnight
    description: Yesterday's and an absent cookie count, today's and a future one do not, and cookieless clients count on days with one request.
    model: int_daily_devices
    given:
      - input: ref('int_device_requests')
        format: sql
        rows: |
          select *, 'site' as project, 'desktop' as access_method, 'ES' as country_code,
            network as host_client_key, network as client_key, 1 as request_count
          from (values
            (timestamp '2023-12-31 23:00:00', '192.0.1.', date '2023-12-31', false),
            (timestamp '2024-01-01 00:00:00', '192.0.1.', date '2023-12-31', false),
            (timestamp '2024-01-01 01:00:00', '192.0.2.', date '2024-01-02', false),
            (timestamp '2024-01-01 02:00:00', '192.0.3.', cast(null as date), false),
            (timestamp '2023-12-31 23:00:00', '192.0.4.', cast(null as date), true),
            (timestamp '2024-01-01 00:00:00', '192.0.4.', cast(null as date), true),
            (timestamp '2024-01-01 03:00:00', '192.0.5.', cast(null as date), true),
            (timestamp '2024-01-01 04:00:00', '192.0.5.', cast(null as date), true)
          ) as requests (requested_in, network, last_access, sent_no_cookies)
      - *no_history
      - *no_release
      - *no_verdicts
      - *no_views
      - {input: ref('int_daily_family_devices'), format: sql, rows: select 1 as unused}
    expect:
      rows:
        - {period_start: "2024-01-01", network: 192.0.1., uniques_underestimate: 1, uniques_offset: 0}
        - {period_start: "2024-01-01", network: 192.0.3., uniques_underestimate: 1, uniques_offset: 0}
        - {period_start: "2023-12-31", network: 192.0.4., uniques_underestimate: 0, uniques_offset: 1}
        - {period_start: "2024-01-01", network: 192.0.4., uniques_underestimate: 0, uniques_offset: 1}

  - name: months_are_not_sums_of_days
    description: A device counts once in each month, across a new year and a leap day, and so does a client without cookies only if it came once.
    model: int_monthly_devices
    given:
      - input: ref('int_device_requests')
        format: sql
        rows: |
          select *, 'site' as project, 'desktop' as access_method, 'ES' as country_code,
            network as host_client_key, network as client_key, 1 as request_count
          from (values
            (timestamp '2024-01-01 00:00:00', '192.0.1.', date '2023-12-31', false),
            (timestamp '2024-01-31 23:00:00', '192.0.1.', date '2024-01-01', false),
            (timestamp '2024-02-29 23:00:00', '192.0.1.', date '2024-01-31', false),
            (timestamp '2024-03-01 00:00:00', '192.0.1.', date '2024-02-29', false),
            (timestamp '2024-01-15 00:00:00', '192.0.2.', date '2023-01-20', false),
            (timestamp '2024-01-02 00:00:00', '192.0.3.', cast(null as date), true),
            (timestamp '2024-01-03 00:00:00', '192.0.3.', cast(null as date), true),
            (timestamp '2024-02-01 00:00:00', '192.0.3.', cast(null as date), true)
          ) as requests (requested_in, network, last_access, sent_no_cookies)
      - *no_history
      - *no_verdicts
      - *no_views
      - {input: "source('history', 'int_monthly_devices')", format: sql, rows: *earlier}
      - {input: ref('int_monthly_family_devices'), format: sql, rows: select 1 as unused}
    expect:
      rows:
        - {period_start: "2024-01-01", network: 192.0.1., uniques_underestimate: 1, uniques_offset: 0}
        - {period_start: "2024-02-01", network: 192.0.1., uniques_underestimate: 1, uniques_offset: 0}
        - {period_start: "2024-03-01", network: 192.0.1., uniques_underestimate: 1, uniques_offset: 0}
        - {period_start: "2024-01-01", network: 192.0.2., uniques_underestimate: 1, uniques_offset: 0}
        - {period_start: "2024-02-01", network: 192.0.3., uniques_underestimate: 0, uniques_offset: 1}
