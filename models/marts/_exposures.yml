exposures:
  - name: public_catalog
    label: public/marts.duckdb
    type: application
    description: The views that anyone may query, over the Parquet files in `public/`.
    owner: {name: The site's data engineers}
    depends_on:
      - ref('pageviews_by_page_hourly')
      - ref('pageviews_by_referer_daily')
      - ref('pageviews_by_page_daily')
      - ref('pageviews_by_country_daily')
      - ref('pageviews_by_browser_daily')
      - ref('unique_devices_daily')
      - ref('unique_devices_monthly')

  - name: privacy_report
    label: datadiet report
    type: dashboard
    description: One HTML page on what was published and hidden, for privacy officers and analysts.
    owner: {name: The site's data engineers}
    depends_on:
      - ref('request_accounting')
      - ref('information_loss')
      - ref('pageviews_by_page_daily')
      - ref('pageviews_by_country_daily')
      - ref('pageviews_by_browser_daily')
      - ref('unique_devices_daily')
