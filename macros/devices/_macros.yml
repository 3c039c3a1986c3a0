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
    description: The query of a release of devices by project, from the host's cookie.
    arguments:
      - *period
      - &release_model {name: release_model, type: string, description: "The name of the model being released."}

  - name: family_devices
    description: The query of a release of devices by project family, from the global cookie.
    arguments:
      - *period
      - *release_model

  - name: device_release
    description: >
      A query with one row for each device counted. Unknown sites read `Redacted`, and small
      countries are pooled or withheld.
    arguments:
      - *period
      - *release_model
      - &dimensions {name: dimensions, type: "list[string]", description: "A row's columns but its period and country. The first names the site."}
      - {name: site_of_project, type: string, description: "SQL for the site of the project in `text`."}
      - {name: client, type: string, description: "The column that tells cookieless clients apart."}
      - {name: last_access, type: string, description: "The column with the cookie's date."}
      - {name: sent_no_cookies, type: string, description: "The column that is true for a request without any cookie."}
      - {name: weight, type: string, description: "SQL for how many devices a row that counts stands for."}
      - {name: country, type: string, description: "SQL for the country's code, or `Redacted` where it must pool."}

  - name: rows_over_floors
    description: A query for the rows that meet `min_devices`, `min_ips` and `max_ip_share`.
    arguments:
      - {name: devices, type: string, description: "A relation with one row for each device."}
      - {name: row, type: "list[string]", description: "The columns that name a row."}

  - name: shown_devices
    description: The query of a mart, which sums the shown rows of a release.
    arguments:
      - {name: release, type: relation, description: "A release made by `device_release`."}
      - *dimensions
      - {name: rounded_to, type: int, description: "Each count becomes the nearest multiple of this."}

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

  - name: test_devices_meet_floors
    description: Fails for each shown row of a release of devices that breaks a floor or the share.
    arguments:
      - &model {name: model, type: relation, description: "The model under test."}
      - *dimensions

  - name: test_sites_are_known
    description: Fails for each project or family of a release of devices that is shown but not known.
    arguments:
      - *model
      - {name: column_name, type: string, description: "`project` or `project_family`."}
      - *period

  - name: test_named_apps_are_common
    description: Fails for each app that is named although it passed and has fewer than `min_devices` ids.
    arguments:
      - *model
      - {name: visits, type: relation, description: "The visits from which its ids are recounted."}

  - name: rounded_recount
    description: A query for the gate, with the rows that a public mart of devices must have.
    arguments:
      - {name: release, type: relation, description: "A release made by `project_devices`."}

  - name: app_ratios
    description: The SQL of each ratio between an app's counts, by the name of its column.
