seeds:
  - name: generalization_patterns
    description: >
      How deep each hierarchy stays visible, and in which rounds of voting the pattern is offered.
      Pattern 0 is a bucket as it stands. A round that offers just one pattern is a last resort.
    columns:
      - {name: pattern, description: "Its number, below 1000. Of two that cost the same, the lower wins."}
      - {name: first_round, description: The first round that offers it.}
      - {name: last_round, description: The last round that offers it.}
      - {name: site, description: "The value of `site` under which it is offered, or `any`."}
      - {name: extra_bits, description: "Added to its cost for each view, as analysts miss a browser's family more than its bits say."}
      - {name: access_depth, description: 1 shows the access method.}
      - {name: geography_depth, description: "0 to 4: continent, country, subdivision, city."}
      - {name: os_depth, description: "0 to 3: family, major version, minor version."}
      - {name: browser_depth, description: "0 to 2: family, major version."}
      - {name: device_depth, description: 1 shows the device.}
      - {name: app_depth, description: 1 shows the app's version.}
      - {name: carrier_depth, description: 1 shows the carrier.}
