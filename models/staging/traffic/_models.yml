models:
  - name: base_log_fields
    description: >
      One row for each log line, split into the same fields whatever its format.

  - name: base_logged_requests
    description: >
      One row for each log line, judged by the site's pageview rules.

  - name: base_refined_requests
    description: >
      One row for each row of Wikimedia's webrequest table, with the columns of `base_logged_requests`.

  - name: base_referred_requests
    description: >
      One row for each request of either kind, with its referrer classed and its campaign.

  - name: stg_webrequests
    description: >
      One row for each request, stored once however its file is re-read, grown, renamed or copied.
    config:
      meta:
        storage: ingest
        input: webrequest_path
        # What tells two refined rows apart where they have no sequence number. No seed or later column is among it.
        known_by: [requested_at, request_kind, ip, user_agent, host, page_title, geography, software]
        counted_in: pageviews_sanitized
    columns:
      - {name: batch, data_type: int, description: "The number of the load that brought the row."}
      - {name: source_id, data_type: int, description: "The row's file, numbered within its load."}
      - name: line_id
        data_type: bigint
        description: "A digest of the line, by which copies are known."
        config: {meta: {kind: personal}}
      - {name: period_start, data_type: timestamp, description: '{{ doc("period_start") }}'}
      - {name: hour_start, data_type: timestamp, description: "The clock hour, in UTC."}
      - name: requested_at
        data_type: timestamp
        description: "The request's time, in UTC."
        config: {meta: {kind: personal}}
      - name: request_kind
        data_type: string
        description: "`pageview`, `redirect` (to a page), `other` or `malformed`."
      - name: proxy_sign
        data_type: string
        description: "Set where the request does not fit `trusted_proxies`."
      - name: ip
        data_type: string
        description: "An IPv4 address, an IPv6 /64 or a host name."
        config: {meta: {kind: identifier}}
      - name: user_agent
        data_type: string
        description: "The user agent as logged."
        config: {meta: {kind: personal}}
      - {name: project, data_type: string, description: '{{ doc("project") }}'}
      - {name: language_variant, data_type: string, description: '{{ doc("language_variant") }}'}
      - {name: access_method, data_type: string, description: '{{ doc("access_method") }}'}
      - {name: page_title, data_type: string, description: '{{ doc("page_title") }}'}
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
      - name: is_refined
        data_type: boolean
        description: "Whether the row came with the fields below already filled."
      - {name: agent_type, data_type: string, description: '{{ doc("agent_type") }}'}
      - name: geography
        data_type: string
        description: "Country code, continent, country, subdivision and city, joined by U+001F."
      - name: software
        data_type: string
        description: "Operating system, browser, app and device, joined by U+001F."
      - name: resource_kind
        data_type: string
        description: '{{ doc("resource_kind") }}'
        config: {meta: {backfill: "if(request_kind in ('pageview', 'redirect'), 'page', 'other')"}}
      - name: is_get
        data_type: boolean
        description: "Whether the method was GET."
        config: {meta: {default: true}}
      - name: is_ranged
        data_type: boolean
        description: "Whether only a part was asked for."
        config: {meta: {default: false}}
      - {name: status, data_type: int, description: "The HTTP status; NULL in rows of the first format."}
      - {name: bytes_sent, data_type: bigint, description: "The size of the response, where it is logged."}
      - name: path
        data_type: string
        description: "The decoded path of a request that is neither a pageview nor a served asset."
      - {name: referer_class, data_type: string, description: '{{ doc("referer_class") }}'}
      - {name: referer_name, data_type: string, description: '{{ doc("referer_name") }}'}
      - name: referer_host
        data_type: string
        description: "The host of a referring site that the seed `referers` does not list."
      - {name: referer_path, data_type: string, description: "The site's own page that linked to an error."}
      - {name: campaign, data_type: string, description: '{{ doc("campaign") }}'}
      - name: referer_page_id
        data_type: bigint
        description: "A digest of the referrer's path, where the log has no host to say whose it is."
        config: {meta: {kind: personal}}
      - {name: revision_view, data_type: string, description: "`diff` or `history` for such a view of a wiki page."}
      - {name: cdn_country_code, data_type: string, description: "The client's country, as a CDN logged it."}
