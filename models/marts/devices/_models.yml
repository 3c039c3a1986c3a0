models:
  - name: unique_devices_daily
    description: >
      Devices by day, project, access method and country. Each row has at least `min_devices`
      clients in `min_ips` networks; smaller and protected countries pool into `Redacted`. Counts are
      rounded to the nearest 5.
    config:
      contract: {enforced: true}
      meta:
        zone: public
        additive: true
        rows_from: int_daily_devices
        outdated:
          where: uniques_underestimate % 5 != 0 or uniques_offset % 5 != 0
          says: >-
            unique_devices_daily has {rows} older rows with exact counts, which would now be rounded.
            They stay as published; `datadiet forget --day DAY` removes a day.
    data_tests:
      - equals_private_rows:
          name: daily_devices_equal_their_private_rows
          arguments:
            held_in: ref('int_daily_devices')
            private_rows: >
              {{ datadiet.rounded_recount(ref('int_daily_devices')) }}
            columns: [period_start, project, access_method, country_code]
            measures: [uniques_underestimate, uniques_offset, uniques_estimate]
    columns: &project_columns
      - &period_start
        name: period_start
        data_type: timestamp
        description: "The start of the day or month, in UTC."
        config: {meta: {kind: period}}
      - name: project
        data_type: string
        description: '{{ doc("project") }}'
        config: {meta: {kind: listed}}
      - name: access_method
        data_type: string
        description: '{{ doc("access_method") }}'
        config: {meta: {kind: listed}}
      - &country_code
        name: country_code
        data_type: string
        description: '{{ doc("country_code") }}'
        config: {meta: {kind: place}}
      - &uniques_underestimate
        name: uniques_underestimate
        data_type: bigint
        description: '{{ doc("uniques_underestimate") }}'
        config: {meta: {kind: measure}}
      - &uniques_offset
        name: uniques_offset
        data_type: bigint
        description: '{{ doc("uniques_offset") }}'
        config: {meta: {kind: measure}}
      - &uniques_estimate
        name: uniques_estimate
        data_type: bigint
        description: '{{ doc("uniques_estimate") }}'
        config: {meta: {kind: measure}}

  - name: unique_devices_monthly
    description: >
      Devices by month, project, access method and country. Each row has at least `min_devices`
      clients in `min_ips` networks; smaller and protected countries pool into `Redacted`. Counts are
      rounded to the nearest 5. Not a sum of days.
    config:
      contract: {enforced: true}
      meta:
        zone: public
        additive: true
        rows_from: int_monthly_devices
        outdated:
          where: uniques_underestimate % 5 != 0 or uniques_offset % 5 != 0
          says: >-
            unique_devices_monthly has {rows} older rows with exact counts, which would now be rounded.
            They stay as published, unless `datadiet forget --value` hides their country or project.
    data_tests:
      - equals_private_rows:
          name: monthly_devices_equal_their_private_rows
          arguments:
            held_in: ref('int_monthly_devices')
            private_rows: >
              {{ datadiet.rounded_recount(ref('int_monthly_devices')) }}
            columns: [period_start, project, access_method, country_code]
            measures: [uniques_underestimate, uniques_offset, uniques_estimate]
    columns: *project_columns

  - name: unique_devices_by_family_daily
    description: >
      Devices by day, project family and country, from the global cookie, with the same floors. It is exact,
      and not public, since its difference from `unique_devices_daily` would give withheld rows away.
    config:
      contract: {enforced: true}
      meta:
        zone: retained
        additive: true
        rows_from: int_daily_family_devices
        outdated:
          where: uniques_estimate < 25 and country_code != 'Redacted'
          says: >-
            unique_devices_by_family_daily has {rows} older rows with under 25 devices, which would now
            be pooled. `datadiet forget --value country_code=CODE` hides a country.
    data_tests:
      - equals_private_rows:
          name: daily_family_devices_equal_their_release
          arguments:
            held_in: ref('int_daily_family_devices')
            private_rows: >
              select *, uniques_underestimate + uniques_offset as uniques_estimate
              from {{ ref('int_daily_family_devices') }} where country_code is not null
            columns: [period_start, project_family, country_code]
            measures: [uniques_underestimate, uniques_offset, uniques_estimate]
    columns: &family_columns
      - *period_start
      - name: project_family
        data_type: string
        description: '{{ doc("project_family") }}'
        config: {meta: {kind: listed}}
      - *country_code
      - *uniques_underestimate
      - *uniques_offset
      - *uniques_estimate

  - name: unique_devices_by_family_monthly
    description: >
      Devices by month, project family and country, from the global cookie, with the same floors. It is exact,
      and not public, since its difference from `unique_devices_monthly` would give withheld rows away.
    config:
      contract: {enforced: true}
      meta:
        zone: retained
        additive: true
        rows_from: int_monthly_family_devices
        outdated:
          where: uniques_estimate < 25 and country_code != 'Redacted'
          says: >-
            unique_devices_by_family_monthly has {rows} older rows with under 25 devices, which would now
            be pooled. `datadiet forget --value country_code=CODE` hides a country.
    data_tests:
      - equals_private_rows:
          name: monthly_family_devices_equal_their_release
          arguments:
            held_in: ref('int_monthly_family_devices')
            private_rows: >
              select *, uniques_underestimate + uniques_offset as uniques_estimate
              from {{ ref('int_monthly_family_devices') }} where country_code is not null
            columns: [period_start, project_family, country_code]
            measures: [uniques_underestimate, uniques_offset, uniques_estimate]
    columns: *family_columns
