models:
  - name: int_user_agents
    description: >
      One row for each distinct user agent of a load and period, parsed by ua-parser.
    config:
      meta: {storage: follow, follows: stg_webrequests}
    columns:
      - &period_start {name: period_start, data_type: timestamp, description: '{{ doc("period_start") }}'}
      - &batch {name: batch, data_type: int, description: "The number of the load that brought the row."}
      - name: user_agent
        data_type: string
        description: "The user agent as logged."
        config: {meta: {kind: personal}}
      - {name: os_family, data_type: string, description: '{{ doc("os_family") }}'}
      - {name: os_major, data_type: string, description: '{{ doc("os_major") }}'}
      - {name: os_minor, data_type: string, description: '{{ doc("os_minor") }}'}
      - {name: browser_family, data_type: string, description: '{{ doc("browser_family") }}'}
      - {name: browser_major, data_type: string, description: '{{ doc("browser_major") }}'}
      - {name: device_family, data_type: string, description: '{{ doc("device_family") }}'}
      - {name: app_version, data_type: string, description: '{{ doc("app_version") }}'}
      - {name: is_spider, data_type: boolean, description: "Whether the agent is a bot."}

  - name: int_locations
    description: >
      One row for each distinct IP of a load and period, located in `geoip_database`.
    config:
      meta: {storage: follow, follows: stg_webrequests}
    columns:
      - *period_start
      - *batch
      - &ip
        name: ip
        data_type: string
        description: "An IPv4 address, an IPv6 /64 or a host name."
        config: {meta: {kind: identifier}}
      - {name: continent, data_type: string, description: '{{ doc("continent") }}'}
      - {name: country, data_type: string, description: '{{ doc("country") }}'}
      - {name: country_code, data_type: string, description: '{{ doc("country_code") }}'}
      - {name: subdivision, data_type: string, description: '{{ doc("subdivision") }}'}
      - {name: city, data_type: string, description: '{{ doc("city") }}'}

  - name: int_described_requests
    description: >
      One row for each pageview or redirect of a log, located and with its user agent parsed. It is
      stored because each release reads it many times.
    config:
      meta: {storage: follow, follows: stg_webrequests}
    columns:
      - *period_start
      - {name: hour_start, data_type: timestamp, description: "The clock hour, in UTC."}
      - *batch
      - {name: request_kind, data_type: string, description: "`pageview` or `redirect`."}
      - *ip
      - name: user_agent
        data_type: string
        description: "The user agent as logged."
        config: {meta: {kind: personal}}
      - {name: page_title, data_type: string, description: '{{ doc("page_title") }}'}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: language_variant, data_type: string, description: '{{ doc("language_variant") }}'}
      - {name: access_method, data_type: string, description: '{{ doc("access_method") }}'}
      - {name: zero_carrier, data_type: string, description: '{{ doc("zero_carrier") }}'}
      - {name: last_access, data_type: date, description: "The date in the host's last-access cookie."}
      - name: last_access_global
        data_type: date
        description: "The date in the family's last-access cookie."
      - name: sent_no_cookies
        data_type: boolean
        description: "Whether the request had no cookie at all; NULL where the log does not say."
      - {name: host, data_type: string, description: "The host asked for, in lower case and without its port."}
      - name: accept_language
        data_type: string
        description: "The Accept-Language header."
        config: {meta: {kind: personal}}
      - name: app_install_id
        data_type: string
        description: "The id of an app install."
        config: {meta: {kind: identifier}}
      - {name: agent_type, data_type: string, description: '{{ doc("agent_type") }}'}
      - name: geography
        data_type: string
        description: "Country code, continent, country, subdivision and city, joined by U+001F."
      - name: software
        data_type: string
        description: "Operating system, browser, app and device, joined by U+001F."

  - name: int_page_requests
    description: >
      One row for each pageview or redirect, with the columns of `stg_webrequests` and all of its
      fingerprint filled in.

  - name: int_wrong_ips
    description: >
      One row for each IP and hour that is left out of a release, with the reason.
    config:
      meta: {storage: companion, feeds: int_released_views}
    columns:
      - *period_start
      - {name: hour_start, data_type: timestamp, description: "The clock hour, in UTC."}
      - *ip
      - {name: user_agent_count, data_type: bigint, description: "Distinct user agents."}
      - {name: request_count, data_type: bigint, description: "The number of requests."}
      - name: release
        data_type: int
        description: "The release's number: that of the last load it covers."
      - {name: reason, data_type: string, description: "`too_many_user_agents` or `too_many_requests`."}

  - name: int_pageviews
    description: >
      One row for each pageview, with its bucket's keys and `is_wrong_ip`.

  - name: int_reader_views
    description: >
      The rows of `int_pageviews` that are not from a wrong IP.
