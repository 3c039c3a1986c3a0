macros:
  - name: unique_devices
    description: >
      A query that counts devices by their last-access cookie: one row for each period and group,
      with `period_start`, `uniques_underestimate`, `uniques_offset` and `uniques_estimate`. It also
      takes the named arguments of `counted_devices`.
    arguments:
      - &requests {name: requests, type: any, description: "A relation of people's pageviews."}
      - &period {name: period, type: string, description: "A unit of `date_trunc`, such as `day`, `week` or `month`."}
      - &group_by {name: group_by, type: "list[string]", description: "The columns to count by."}

  - name: sum_devices
    description: A query that adds up the rows of `counted_devices`.
    arguments:
      - {name: counted, type: any, description: "What stands after `from`."}
      - *group_by

  - name: counted_devices
    description: >
      A query with one row for each request that stands for a device: the first of its period, or
      the only one of a client without cookies.
    arguments:
      - *requests
      - *period
      - *group_by
      - {name: client, type: "list[string]", description: "The columns that tell cookieless clients apart."}
      - name: site
        type: list[string]
        description: "The columns that say whose cookie it is. A site's day or period in which it is never seen is not counted, and a cookieless client is one for each site."
      - name: earlier
        type: optional[any]
        description: "Requests of the same periods that were already counted. Their clients add no offset."
      - {name: weight, type: string, description: "How many requests a row with cookies stands for."}
      - {name: requested_at, type: string, description: "The column with the time, in UTC."}
      - {name: last_access, type: string, description: "The column with the cookie's date; NULL where absent."}
      - name: sent_no_cookies
        type: string
        description: "The column that is true for a request without any cookie, and NULL where not known."

  - name: project_devices
    description: The query of a release of devices by project, with small countries pooled or withheld.
    arguments:
      - *period
      - {name: release_model, type: string, description: "The name of the model being released."}

  - name: family_devices
    description: The query that counts devices by project family, from the global cookie.
    arguments:
      - *period

  - name: published_devices
    description: The query of a public mart, which sums the published rows of a release.
    arguments:
      - {name: release, type: relation, description: "A release made by `project_devices`."}

  - name: project_family
    description: The group of projects that share a global cookie.
    arguments:
      - {name: project, type: string, description: "SQL for the project."}

  - name: unpadded
    description: A text without the spaces and quotation marks around it.
    arguments:
      - &text {name: text, type: string, description: "SQL for a text."}

  - name: visit_time
    description: >
      The UTC time in a text: ISO 8601, or Unix time in seconds or their thousandths, millionths or
      billionths. NULL where it is neither.
    arguments:
      - *text

  - name: day_number
    description: Whole days since 1970.
    arguments:
      - &moment {name: moment, type: string, description: "SQL for a timestamp."}

  - name: second_number
    description: Whole seconds since 1970.
    arguments:
      - *moment

  - name: quality_thresholds
    description: A query of one row, with a column for each of some rows of `device_quality_thresholds`.
    arguments:
      - {name: names, type: "list[string]", description: "The thresholds wanted."}

  - name: wilson_bound
    description: An end of Wilson's 95% interval for a share; NULL without trials.
    arguments:
      - {name: hits, type: string, description: "SQL for the number of successes."}
      - {name: trials, type: string, description: "SQL for the number of trials."}
      - {name: sign, type: string, description: "`-` for the lower end, `+` for the upper."}

  - name: is_due
    description: True for the periods that the calling model is about to write.
    arguments:
      - {name: period_start, type: string, description: "The column with the period's start."}
