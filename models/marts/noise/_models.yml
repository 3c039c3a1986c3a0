models:
  - name: readers_by_country_and_page_daily
    description: >
      Readers by day, country and page, under differential privacy. Each count has noise, and low
      counts are left out, so the rows do not add up to any other table. `reader_noise_daily` says
      how much noise each day has. There are rows only where `dp_rho` is set.
    config:
      contract: {enforced: true}
      meta:
        zone: public
        storage: release
        period: day
        supplements: false
        differentially_private: true
        needs: dp_rho
        if_empty: >-
          readers_by_country_and_page_daily got no row, as the site is too small for dp_rho. A row
          needs a page with over 150 views in a day and, at 0.015, about 90 readers of it in one
          country, which the log or a geo database must name.
    data_tests:
      - keys_are_public:
          name: noisy_keys_are_public
          arguments:
            countries: ref('countries')
            page_views: ref('pageviews_by_page_daily')
            views_over: 150
          config: {meta: {floor: true}}
      - shows_no_protected_country:
          name: noisy_keys_have_no_protected_country
          arguments: {columns: [country_code], period: day}
      - drawn_once:
          name: noise_is_drawn_once
          arguments:
            draws: ref('int_noisy_readers')
            record: ref('reader_noise_daily')
    columns:
      - &day {name: day, data_type: date, description: "The day, in UTC.", config: {meta: {kind: period}}}
      - name: project
        data_type: string
        description: '{{ doc("project") }}'
        config: {meta: {kind: listed}}
      - name: country_code
        data_type: string
        description: "The ISO 3166-1 code of a country that is not protected."
        config: {meta: {kind: place}}
      - name: page_title
        data_type: string
        description: "A known page that users viewed over 150 times that day."
        config: {meta: {kind: page}}
      - name: reader_count
        data_type: bigint
        description: "Addresses that had the page among their first 10 of the day, plus noise."
        config: {meta: {kind: measure}}

  - name: reader_noise_daily
    description: >
      One row for each day whose noise was drawn for `readers_by_country_and_page_daily`: the
      record of the privacy budget spent.
    config:
      contract: {enforced: true}
      meta: {zone: public, storage: release, period: day, supplements: false}
    columns:
      - *day
      - name: rho
        data_type: double
        description: "The day's zCDP budget for one address. Budgets add up over days."
        config: {meta: {kind: measure}}
      - name: noise_scale
        data_type: double
        description: "The standard deviation of the noise in each count."
        config: {meta: {kind: measure}}
      - name: min_reader_count
        data_type: bigint
        description: "Noisy counts below this were left out."
        config: {meta: {kind: measure}}
