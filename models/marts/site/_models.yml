models:
  - name: visitors_daily
    description: >
      People's visitors and visits, by day and project. It needs no cookie. Visitors do not add up
      over days or projects, as one person can be among several.
    config:
      contract: {enforced: true}
      meta: {zone: retained, period: day, closed: true}
    data_tests:
      - projects_are_known:
          name: visited_projects_are_known
    columns:
      - &day {name: day, data_type: date, description: "The day, in UTC.", config: {meta: {kind: period}}}
      - &project
        name: project
        data_type: string
        description: '{{ doc("project") }}'
        config: {meta: {kind: listed}}
      - name: visitor_count
        data_type: bigint
        description: "Distinct pairs of address and user agent among users' pageviews."
        config: &measure {meta: {kind: measure}}
      - name: visit_count
        data_type: bigint
        description: "Runs of a visitor's pageviews. 30 quiet minutes end one, and so does the day."
        config: *measure
      - name: single_page_visit_count
        data_type: bigint
        description: "Visits of just one pageview, often called bounces."
        config: *measure

  - name: requests_hourly
    description: >
      Requests of every kind and the bytes sent for them, by hour, agent type and status.
    config:
      contract: {enforced: true}
      meta: {zone: retained}
    data_tests:
      - equals_private_rows:
          name: hourly_requests_equal_their_private_rows
          arguments:
            held_in: (select hour_start as period_start from {{ ref('int_request_counts') }})
            period: hour
            private_rows: >
              select
                  *,
                  hour_start as hour,
                  if(status is null, '-', left(cast(status as string), 1) || 'xx') as status_class
              from {{ ref('int_request_counts') }}
              where is_counted
            columns: [project, agent_type, request_kind, status_class]
            measures: [request_count]
      - bytes_name_no_page:
          name: bytes_add_up_and_name_no_page
    columns:
      - {name: hour, data_type: timestamp, description: "The clock hour, in UTC.", config: {meta: {kind: period}}}
      - *project
      - name: agent_type
        data_type: string
        description: '{{ doc("agent_type") }}'
        config: &listed {meta: {kind: listed}}
      - name: request_kind
        data_type: string
        description: "`page`, `asset`, `feed`, `download` or `other`."
        config: *listed
      - name: status_class
        data_type: string
        description: "The HTTP status by its first digit, such as `2xx`; `-` where the input has none."
        config: *listed
      - &request_count
        name: request_count
        data_type: bigint
        description: "The number of requests."
        config: *measure
      - name: bytes_sent
        data_type: bigint
        description: >
          The size of the responses; 0 where it is not logged. Hours in which fewer than `min_ips`
          networks were served share their bytes evenly.
        config: *measure

  - name: crawler_requests_daily
    description: >
      Requests of every kind by day and crawler.
    config:
      contract: {enforced: true}
      meta: {zone: retained, period: day}
    data_tests:
      - equals_request_counts:
          name: crawler_requests_equal_their_private_rows
          arguments:
            rows: select * from counted where agent_type = 'spider'
            columns: [project, crawler, category]
            measure: request_count
          config: &floor {meta: {floor: true}}
    columns:
      - *day
      - *project
      - {name: crawler, data_type: string, description: '{{ doc("crawler") }}', config: *listed}
      - {name: category, data_type: string, description: '{{ doc("category") }}', config: *listed}
      - *request_count

  - name: downloads_daily
    description: >
      Downloads by day and file, by users and by tools such as curl. Crawlers are left out.
    config:
      contract: {enforced: true}
      meta: {zone: retained, period: day}
    data_tests:
      - equals_request_counts:
          name: downloads_equal_their_private_rows
          arguments:
            rows: >
              select
                  day,
                  split_part(max(concat_ws(chr(1), hour_start, project)), chr(1), 2) as project,
                  split_part(max(concat_ws(chr(1), hour_start, project, path)), chr(1), 3) as path,
                  coalesce(sum(case when status != 206 then request_count end), 1) as download_count
              from counted
              where download_key is not null
              group by day, download_key
            columns: [project, path]
            measure: download_count
          config: *floor
    columns:
      - *day
      - *project
      - &path
        name: path
        data_type: string
        description: "The path if it is known, else its deepest known folder, as `/files/*`, or `Redacted`."
        config: &page {meta: {kind: page}}
      - name: download_count
        data_type: bigint
        description: "Whole downloads, and one for each client that fetched the file only in ranges."
        config: *measure

  - name: errors_daily
    description: >
      Requests that were answered with 404, 410 or 5xx, from clients of every type, by day, path and
      linking page.
    config:
      contract: {enforced: true}
      meta: {zone: retained, period: day}
    data_tests:
      - equals_request_counts:
          name: errors_equal_their_private_rows
          arguments:
            rows: select * from counted where status = 404 or status = 410 or status > 499
            columns: [project, status, path, linked_from]
            measure: request_count
          config: *floor
    columns:
      - *day
      - *project
      - {name: status, data_type: int, description: "The HTTP status.", config: *listed}
      - *path
      - name: linked_from
        data_type: string
        description: >
          The site's own page that the request came from: `Redacted` if that page is not known, and
          `-` if there was none.
        config: *page
      - *request_count
