seeds:
  - name: wikimedia_bot_words
    description: "Words that mark a user agent as a spider under `site: wikimedia`, whatever their letter case."
    columns:
      - {name: word, description: "Plain text, not a pattern."}
      - {name: found_at, description: "`anywhere` in the agent, or only at its `start`."}

  - name: cdn_ranges
    description: >
      The addresses from which CDNs reach a server, from the lists that Cloudflare, Fastly and Amazon
      publish. All of one CDN's count as one network.
    columns:
      - {name: cdn, description: "Its name, which is also that of the network."}
      - {name: address_range, description: "An IPv4 or IPv6 range, as `192.0.2.0/24`."}

  - name: not_pages
    description: >
      What is not a page. The kinds are tried in the order probe, asset, feed, download, other.
    columns:
      - {name: resource_kind, description: "What a request is that fits."}
      - name: matched_on
        description: >
          `extension`, `path` or `content_type`, all in lower case; `query`; or `missing_path`, a path
          that was answered with 400 to 499.
      - {name: pattern, description: "A regular expression, or extensions parted by spaces."}
      - {name: unless_html, description: "1 if the rule gives way where the response is known to be HTML."}
      - {name: meaning, description: "What the rule is for."}

  - name: referers
    description: >
      Search engines, social sites, AI chatbots and web mail, by name. The first row that fits wins.
      The classes, and the sites that Wikimedia lists, follow its analytics-refinery-source.
    columns:
      - {name: referer_name, description: "The name that the marts show."}
      - {name: referer_class, description: "Its class."}
      - name: hosts
        description: >
          Hosts, each with its subdomains, and Android apps, parted by spaces. A last `.*` stands for
          any country's ending.
      - {name: is_wikimedias, description: "1 if the row also holds under `site: wikimedia`."}

  - name: device_quality_thresholds
    description: Where the device-ID filter draws its lines.
    columns:
      - {name: threshold, description: The name that the models know it by.}
      - {name: value, description: A number.}
      - {name: meaning, description: What it decides.}

  - name: edit_count_buckets
    description: The ranges of edit counts. Each reaches up to where the next begins.
    columns:
      - {name: lowest, description: The lowest count of the range.}
      - {name: bucket, description: "Its label, which must not be a bare number."}
