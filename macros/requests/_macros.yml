macros:
  - name: packed_fields
    description: "The fields in a pack, in order."
    arguments:
      - &pack {name: pack, description: "`geography` or `software`."}

  - name: packed
    description: "A pack's fields as one text, with `Unknown` or `-` for those that are NULL."
    arguments:
      - *pack
      - {name: is_known, description: "False for the text that says that nothing is known."}
      - {name: prefix, description: "What stands before each field's name, such as a struct's."}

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
    description: "SQL for a request's kind, project, access method, title and client on any site."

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

  - name: missing_value
    description: "What a pack's field reads when it is not known."
    arguments:
      - {name: pack, description: "`geography` or `software`."}

  - name: seed_rows
    description: "The rows of a seed, for SQL that is written from them."
    arguments:
      - {name: name, description: "The seed."}

  - name: network
    description: "The network of a canonical IP, as a short text: its prefix, its CDN, or a host name's domain."
    arguments:
      - {name: ip, description: "A SQL expression."}

  - name: ipv4_network
    description: "The first `ipv4_prefix` bits of an IPv4 address; NULL for any other IP."
    arguments:
      - {name: ip, description: "A SQL expression."}

  - name: ipv6_network
    description: "The first `ipv6_prefix` bits of an IPv6 /64."
    arguments:
      - {name: ip, description: "A SQL expression."}

  - name: is_in_ranges
    description: "Whether a canonical IP lies in any of some ranges."
    arguments:
      - {name: ip, description: "A SQL expression."}
      - {name: ranges, description: "A list of addresses and ranges, such as `192.0.2.0/24`."}

  - name: is_cdn_edge
    description: "Whether a canonical IP is a listed CDN's."
    arguments:
      - {name: ip, description: "A SQL expression."}

  - name: is_ignored
    description: "Whether a canonical IP lies in `ignored_networks`."
    arguments:
      - {name: ip, description: "A SQL expression."}

  - name: resource_kind
    description: "What a request asked for: a page, asset, feed, download, probe or other."

  - name: resource_clues
    description: "The columns that `resource_kind` reads, from `path`, `content_type`, `status_code` and `bytes_sent`."

  - name: fits_any
    description: "Whether a request fits any rule for one kind."
    arguments:
      - {name: rules, description: "The rows of `not_pages`."}
      - {name: kind, description: "Their `resource_kind`."}
      - {name: parts, description: "The values of `matched_on` to try."}

  - name: site_name
    description: The project that a host names, or NULL for an IP address.
    arguments:
      - {name: host, description: "SQL for a host, in lower case and without a port."}

  - name: without_www
    description: "A host without its leading `www.`."
    arguments:
      - {name: host, description: "A SQL expression."}

  - name: without_index_page
    description: "A path without a last `index.html` or its like."
    arguments:
      - {name: path, description: "A SQL expression."}

  - name: without_path_parameters
    description: "A path without `;name=value`."
    arguments:
      - {name: path, description: "A SQL expression."}

  - name: replace_if_found
    description: "`replace_all` for a pattern that is seldom there."
    arguments:
      - {name: text, description: "A SQL expression."}
      - {name: pattern, description: "A regular expression."}
      - {name: replacement, description: "Plain text."}

  - name: is_special_subpage
    description: "Whether a title is that of a wiki's special page, with more after its name."
    arguments:
      - {name: title, description: "A SQL expression."}
      - {name: special, description: "SQL for the flag `special`."}
      - {name: namespace, description: "SQL for the flag `ns`."}

  - name: special_page_pattern
    description: "A regular expression for the start of a special page's title, in the commonest languages."

  - name: referer_host
    description: "A referrer's host in lower case; empty if it is no web address or app."
    arguments:
      - {name: referer, description: "A SQL expression."}

  - name: referer_path
    description: "A referrer's path, still encoded."
    arguments:
      - {name: referer, description: "A SQL expression."}

  - name: is_own_site
    description: "Whether a referring host belongs to the site in the column `project`."
    arguments:
      - {name: site, description: "A SQL expression."}

  - name: listed_referers
    description: "The rows of the seed `referers` that hold for the setting `site`."

  - name: hosts_pattern
    description: "A pattern for the hosts of one row of `referers`."
    arguments:
      - {name: hosts, description: "The row's `hosts`."}

  - name: referer_number
    description: "The number of the first row that lists a host, or NULL."
    arguments:
      - {name: site, description: "A SQL expression."}
      - {name: listed, description: "`listed_referers`."}

  - name: referer_entry
    description: "One value of the row with a given number."
    arguments:
      - {name: number, description: "A SQL expression."}
      - {name: listed, description: "`listed_referers`."}
      - {name: column, description: "A column of the seed."}

  - name: sounds_like_a_search_engine
    description: "Whether an unlisted host's name says that it is a search engine."
    arguments:
      - {name: site, description: "A SQL expression."}

  - name: is_error
    description: "Whether a status is 404, 410 or 5xx."
    arguments:
      - {name: status, description: "A SQL expression."}
