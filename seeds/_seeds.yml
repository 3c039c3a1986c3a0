seeds:
  - name: bot_words
    description: Words that mark a user agent as a spider, whatever their letter case.
    columns:
      - {name: word, description: "Plain text, not a pattern."}
      - {name: found_at, description: "`anywhere` in the agent, or only at its `start`."}

  - name: generalization_patterns
    description: >
      How deep each hierarchy stays visible, and in which rounds of voting the pattern is offered.
      Pattern 0 is a bucket as it stands. The last round offers only the pattern that hides all.
    columns:
      - {name: pattern, description: "Its number, below 1000. Of two that cost the same, the lower wins."}
      - {name: first_round, description: The first round that offers it.}
      - {name: last_round, description: The last round that offers it.}
      - {name: geography_depth, description: "0 to 4: continent, country, subdivision, city."}
      - {name: os_depth, description: "0 to 3: family, major version, minor version."}
      - {name: browser_depth, description: "0 to 2: family, major version."}
      - {name: device_depth, description: 1 shows the device.}
      - {name: app_depth, description: 1 shows the app's version.}
      - {name: carrier_depth, description: 1 shows the carrier.}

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
