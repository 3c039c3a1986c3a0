macros:
  - name: log_fields
    description: "How a line of `webrequest_format` is split, and the SQL for each field that it logs."

  - name: text_log_fields
    description: "`log_fields` for an nginx or Apache format."
    arguments:
      - {name: format, description: "The compiled format: a pattern and its fields."}

  - name: caddy_fields
    description: "`log_fields` for Caddy's JSON log."

  - name: wikimedia_json_fields
    description: "`log_fields` for Wikimedia's raw JSON."

  - name: packed_fields
    description: "The fields in a pack, in order."
    arguments:
      - &pack {name: pack, description: "`geography` or `software`."}

  - name: packed
    description: "A pack's fields as one text, with `Unknown` or `-` for those that are NULL."
    arguments:
      - *pack
      - {name: is_known, description: "False for the text that says that nothing is known."}

  - name: unpacked
    description: One field of the column that holds a pack.
    arguments:
      - *pack
      - {name: field, description: Its name.}

  - name: page_request_columns
    description: "What a page request carries on from `stg_webrequests`, besides the packs."

  - name: site_rules
    description: "The rules that the setting `site` picks."

  - name: generic_rules
    description: "SQL for a request's kind, project, access method and title on any site."

  - name: wikimedia_rules
    description: "SQL for a request's kind, project, variant, access method and title by Wikimedia's definition."

  - name: is_wikimedia_page
    description: "Whether host, flags, path and query are those of a Wikimedia pageview."
    arguments:
      - {name: is_app, description: SQL for whether the Wikipedia app asked.}

  - name: is_wikimedia_host
    description: "Whether the column `host` is a wiki whose pageviews count."

  - name: wikimedia_project
    description: "A host's project, such as `en.wikipedia`."
    arguments:
      - {name: host, description: "A SQL expression, in lower case."}

  - name: wikimedia_title
    description: "The wiki title in the columns `path` and `query`, still encoded."

  - name: canonical_ip
    description: "A client's one spelling: an IPv4 address, an IPv6 /64 or a host name; NULL if it is none."
    arguments:
      - {name: client, description: A SQL expression.}

  - name: percent_decoded
    description: A text with its percent and server escapes undone.
    arguments:
      - {name: text, description: A SQL expression.}

  - name: analytics_value
    description: "The last value of a key in the column `x_analytics`."
    arguments:
      - {name: key, description: The key.}

  - name: cookie_date
    description: "A cookie's value as a date, from `01-Jan-2000` or `2000-01-01`; NULL if it is corrupt."
    arguments:
      - {name: text, description: A SQL expression.}

  - name: is_plausible_time
    description: Whether a time is after 1990 and at most a day ahead.
    arguments:
      - {name: moment, description: A SQL expression.}

  - name: app_install_id
    description: "An app's install id, from its header or its query."
    arguments:
      - {name: from_header, description: SQL for the header's value.}
      - {name: query, description: SQL for the query string.}

  - name: wrong_ips
    description: One row for each IP and hour that looks like a gateway or a script, with the reason.
    arguments:
      - {name: requests, type: relation, description: "Rows of `stg_webrequests`."}
