seeds:
  - name: protected_countries
    description: >
      The countries that no public table names, unless the setting `protected_countries` gives
      others. They are all three tiers of the Wikimedia Foundation's country protection list
      (wikimedia-research/canonical-data), which it scores from the ratings of Freedom House and
      Reporters Without Borders. The tiers are those of January 2026, as sbaldasty/noisyvalue
      records them.
    columns:
      - {name: country_code, description: The country's ISO code.}
      - {name: country, description: Its name in English.}
      - {name: tier, description: "Wikimedia's level of risk: `medium`, `higher` or `not published`."}

  - name: common_names
    description: >
      Names that show without evidence, because they are the same on every site and so cannot be
      one reader's own text. Their buckets must still be safe.
    columns:
      - {name: field, description: The field that has the name.}
      - {name: name, description: The name as it is stored.}
