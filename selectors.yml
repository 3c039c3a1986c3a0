selectors:
  - name: gate
    description: The privacy gate alone, without the unit tests.
    definition: {method: resource_type, value: test}

  - name: pageviews
    description: From logs to the pageview marts and their accounting.
    definition:
      union:
        - {method: path, value: models/marts/traffic, parents: true}
        - {method: fqn, value: request_accounting}
        - {method: fqn, value: information_loss}
