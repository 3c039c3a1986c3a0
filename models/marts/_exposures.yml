exposures:
  - name: public_catalog
    label: public/marts.duckdb
    type: application
    description: >
      The views that anyone may query, over the Parquet files in `public/`. `datadiet publish` makes
      an open-data site of them.
    owner: &owner {name: The site's data engineers}
    depends_on:
      - ref('pageviews_by_page_daily')
      - ref('pageviews_by_page_hourly')
      - ref('pageviews_by_country_daily')
      - ref('pageviews_by_browser_daily')
      - ref('pageviews_by_referer_daily')
      - ref('readers_by_country_and_page_daily')
      - ref('reader_noise_daily')
      - ref('unique_devices_daily')
      - ref('unique_devices_monthly')
      - ref('edit_count_buckets_daily')

  - name: privacy_report
    label: datadiet report
    type: dashboard
    description: One HTML page for the site's own staff, on its traffic and on what was hidden.
    owner: *owner
    depends_on:
      - ref('visitors_daily')
      - ref('pageviews_sanitized')
      - ref('pageviews_by_page_daily')
      - ref('pageviews_by_country_daily')
      - ref('pageviews_by_browser_daily')
      - ref('pageviews_by_referer_daily')
      - ref('requests_hourly')
      - ref('downloads_daily')
      - ref('errors_daily')
      - ref('crawler_requests_daily')
      - ref('unique_devices_daily')
      - ref('unique_devices_monthly')
      - ref('edit_count_buckets_daily')
      - ref('device_quality_daily')
      - ref('app_quality_daily')
      - ref('request_accounting')
      - ref('automated_views_daily')
      - ref('information_loss')
