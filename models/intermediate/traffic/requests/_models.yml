models:
  - name: int_user_agents
    description: >
      One row for each distinct user agent of a load, parsed and looked up in the crawler lists.
    config:
      meta: {storage: scratch}
    columns:
      - &user_agent
        name: user_agent
        data_type: string
        description: "The user agent as logged."
        config: {meta: {kind: personal}}
      - {name: software_json, data_type: string, description: "The fields of the pack `software`, by name."}
      - {name: is_spider, data_type: boolean, description: "Whether the agent is a bot."}
      - &crawler {name: crawler, data_type: string, description: '{{ doc("crawler") }}'}
      - &category {name: category, data_type: string, description: '{{ doc("category") }}'}
      - &search_engine
        name: search_engine
        data_type: string
        description: "The search engine whose index the crawler feeds, if any."

  - name: int_locations
    description: >
      One row for each distinct IP of a load, located in `geoip_database`. Without one, a row for
      each country code that a CDN logged.
    config:
      meta: {storage: scratch}
    columns:
      - name: located
        data_type: string
        description: "The IP or the code."
        config: {meta: {kind: identifier}}
      - {name: continent, data_type: string, description: '{{ doc("continent") }}'}
      - {name: country, data_type: string, description: '{{ doc("country") }}'}
      - {name: country_code, data_type: string, description: '{{ doc("country_code") }}'}
      - {name: subdivision, data_type: string, description: '{{ doc("subdivision") }}'}
      - {name: city, data_type: string, description: '{{ doc("city") }}'}

  - name: int_own_referers
    description: >
      One row for each period and referrer that is a page of the site itself, for logs with no host.
    config:
      meta: {storage: scratch, window: [-1, 0]}
    columns:
      - &period_start {name: period_start, data_type: timestamp, description: '{{ doc("period_start") }}'}
      - {name: referer_host, data_type: string, description: "One of the site's own hosts."}
      - {name: referer_page_id, data_type: bigint, description: "A digest of the page's path."}
      - {name: referer_path, data_type: string, description: "The path, if the page was viewed."}

  - name: int_logged_requests
    description: >
      One row for each readable request of a log; a client's served assets of one hour share a row.

  - name: int_described_requests
    description: >
      One row for each row of `int_logged_requests`, located and with its user agent parsed. It is
      stored because each release reads it many times.
    config:
      meta: {additive: true}
    columns:
      - *period_start
      - {name: hour_start, data_type: timestamp, description: "The clock hour, in UTC."}
      - &batch {name: batch, data_type: int, description: "The number of the load that brought the row."}
      - {name: request_kind, data_type: string, description: "`pageview`, `redirect` (to a page) or `other`."}
      - &ip
        name: ip
        data_type: string
        description: "An IPv4 address, an IPv6 /64 or a host name."
        config: {meta: {kind: identifier}}
      - *user_agent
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
      - {name: agent_type, data_type: string, description: "`spider`, or else `user`, which `int_automated_clients` may overrule."}
      - name: geography
        data_type: string
        description: "Country code, continent, country, subdivision and city, joined by U+001F."
      - name: software
        data_type: string
        description: "Operating system, browser, app and device, joined by U+001F."
      - name: requested_at
        data_type: timestamp
        description: "The request's time, in UTC; for assets, the first one's."
        config: {meta: {kind: personal, backfill: hour_start}}
      - name: resource_kind
        data_type: string
        description: '{{ doc("resource_kind") }}'
        config: {meta: {default: page}}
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
      - {name: revision_view, data_type: string, description: "`diff` or `history` for such a view of a wiki page."}
      - name: request_count
        data_type: bigint
        description: "1, or the number of assets."
        config: {meta: {default: 1}}
      - *crawler
      - *category
      - *search_engine
      - name: agent_id
        data_type: bigint
        description: "A digest of the user agent."
        config: {meta: {kind: personal}}
      - &client_id
        name: client_id
        data_type: bigint
        description: "A digest of the address and user agent, or of Wikimedia's actor. Spiders have none."
        config: {meta: {kind: personal}}

  - name: int_diff_readers
    description: >
      The clients that Wikimedia's rule for crawlers of diffs takes, with their periods.

  - name: int_busy_clients
    description: >
      One row for each period and client that asked for too many pages, or too fast.
    config:
      meta: {storage: scratch, window: [-1, 0]}
    columns:
      - *period_start
      - *client_id
      - &rule {name: rule, data_type: string, description: '{{ doc("automated_rule") }}'}

  - name: int_scripted_clients
    description: >
      One row for each period and client that probed for files, or that fetched pages without their assets.
    config:
      meta: {storage: scratch, window: [-29, 0]}
    columns: [*period_start, *client_id, *rule]

  - name: int_automated_clients
    description: >
      One row for each client and load of a closed period in which it behaved like a script.
    config:
      meta: {storage: release}
    columns:
      - *period_start
      - *batch
      - *client_id
      - *rule
      - {name: view_count, data_type: bigint, description: '{{ doc("view_count") }}'}

  - name: int_requests
    description: >
      One row for each readable request of any kind, with its `network` and its final `agent_type`.
      A client's served assets of one hour share a row, so sum `request_count`.

  - name: int_page_requests
    description: >
      One row for each pageview or redirect, with its whole fingerprint, its `network`, its referrer
      and its final `agent_type`. In a period that is still open, no client is `automated` yet.

  - name: int_wrong_ips
    description: >
      One row for each IP and hour that is left out of a release, with the reason.
    config:
      meta: {storage: release}
    columns:
      - *period_start
      - {name: hour_start, data_type: timestamp, description: "The clock hour, in UTC."}
      - *ip
      - {name: user_agent_count, data_type: bigint, description: "Distinct user agents."}
      - {name: request_count, data_type: bigint, description: "The number of requests."}
      - name: release
        data_type: int
        description: "The release's number: that of the last load it covers."
      - {name: reason, data_type: string, description: "`too_many_user_agents`, `too_many_requests` or `ignored_network`."}

  - name: int_pageviews
    description: >
      One row for each pageview, with its bucket's keys and `is_wrong_ip`.

  - name: int_reader_views
    description: >
      The rows of `int_pageviews` that are not from a wrong IP.
