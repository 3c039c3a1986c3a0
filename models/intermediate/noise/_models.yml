models:
  - name: int_counted_readers
    description: >
      One row for each day, address and page that counts towards the differentially private mart:
      users only, each page once, and only the address's first pages of the day.
    config:
      meta: {storage: release, period: day, supplements: false, pages_per_address: 10}
    data_tests:
      - contributions_are_bounded:
          name: an_address_counts_for_ten_pages_once
          arguments: {at_most: 10}
    columns:
      - &period_start {name: period_start, data_type: timestamp, description: "The start of the day, in UTC."}
      - name: ip
        data_type: string
        description: "An IPv4 address, an IPv6 /64 or a host name."
        config: {meta: {kind: identifier}}
      - &project {name: project, data_type: string, description: '{{ doc("project") }}'}
      - &country_code {name: country_code, data_type: string, description: '{{ doc("country_code") }}'}
      - &page_title {name: page_title, data_type: string, description: "The page's title before any is hidden."}

  - name: int_reader_cells
    description: >
      One row for each day, unprotected country and known page with over 150 public views by users.
    config:
      meta: {storage: scratch}
    columns:
      - *period_start
      - *project
      - *country_code
      - *page_title
      - {name: true_count, data_type: bigint, description: "The cell's rows in `int_counted_readers`."}
      - &public_view_count
        name: public_view_count
        data_type: bigint
        description: "The day's public views by users at the time of the draw. A supplement adds to them."
      - &protected_countries
        name: protected_countries
        data_type: string
        description: "The codes of the countries that were protected at the time of the draw."

  - name: int_noisy_readers
    description: >
      One row for each cell with its noisy count, also where that is too low to be published. The
      gate measures the noise from these rows.
    config:
      meta: {storage: release, period: day, supplements: false}
    data_tests:
      - noise_fits_the_budget:
          name: noise_fits_the_budget
          arguments:
            readers: ref('int_counted_readers')
            pages_per_address: 10
      - every_cell_has_noise:
          name: every_cell_has_noise
          arguments:
            countries: ref('countries')
            page_views: ref('pageviews_by_page_daily')
            views_over: 150
    columns:
      - *period_start
      - *project
      - *country_code
      - *page_title
      - {name: noisy_count, data_type: bigint, description: "The readers plus noise. It can be negative."}
      - {name: rho, data_type: double, description: "`dp_rho` at the time of the draw."}
      - {name: noise_scale, data_type: double, description: "The standard deviation of the noise."}
      - *public_view_count
      - *protected_countries
