analyses:
  - name: study_buckets
    description: >
      One row for each fingerprint bucket of the pageviews that are still held, released or not.
      The other queries of the study read these rows. They are personal, so `dbt show` is refused.
    columns:
      - {name: fingerprint_key, description: "Names a fingerprint bucket."}
      - &ip_count {name: ip_count, description: "Distinct networks in a bucket."}
      - {name: top_ip_views, description: "The views of the busiest network."}
      - {name: view_count, description: '{{ doc("view_count") }}'}
      - &page_count {name: page_count, description: "Distinct pages in a bucket."}

  - name: study_totals
    description: One row, with the number of buckets and of the requests in them.
    columns:
      - &bucket_count {name: bucket_count, description: "The number of buckets."}
      - &request_count {name: request_count, description: "The pageviews in those buckets."}

  - name: study_by_ips
    description: One row for each number of distinct networks from 1 to 10 that some bucket has.
    columns:
      - *ip_count
      - *bucket_count
      - &bucket_percent {name: bucket_percent, description: "Of all buckets, whatever their size."}
      - &bucket_cumulative {name: bucket_cumulative_percent, description: "The same, up to this size."}
      - *request_count
      - &request_percent {name: request_percent, description: "Of all requests."}
      - &request_cumulative {name: request_cumulative_percent, description: "The same, up to this size."}
      - {name: requests_per_ip, description: "Requests for each network of a bucket."}
      - &below_average
        name: percent_below_average
        description: "How far the rate before it is below the plain average of this table's rows."

  - name: study_by_pages
    description: One row for each number of distinct pages from 1 to 10 that some bucket has.
    columns:
      - *page_count
      - *bucket_count
      - *bucket_percent
      - *bucket_cumulative
      - *request_count
      - *request_percent
      - *request_cumulative
      - {name: requests_per_page, description: "Requests for each page of a bucket."}
      - *below_average

  - name: study_distribution
    description: One row for each unit and range of bucket sizes, for the report's log-log plots.
    columns:
      - &unit {name: unit, description: "What the size counts: `ip` for networks, or `page`."}
      - {name: smallest_size, description: "The first size of the range."}
      - {name: largest_size, description: "The last size of the range."}
      - *bucket_count
      - *request_count

  - name: study_grid
    description: >
      One row for each pair of `min_ips` and `min_pages`: the views that would need something
      hidden, under the current `max_ip_share`.
    columns:
      - {name: min_ips, description: "A choice for the setting."}
      - {name: min_pages, description: "A choice for the setting."}
      - {name: is_in_force, description: "Whether these are the current settings."}
      - {name: unsafe_view_count, description: "Views whose bucket would be unsafe as it stands."}
      - {name: unsafe_share, description: "`unsafe_view_count` over all views."}

  - name: study_pages_together
    description: >
      One row for each page of a few sampled buckets: those with 2 or 3 networks, and those with 2 to 5
      pages and more than one network. The rows are personal, so `dbt show` is refused.
    columns:
      - *unit
      - {name: size, description: "The bucket's distinct networks or pages."}
      - {name: sample_number, description: "Tells the buckets of one size apart, up to the var `study_samples`."}
      - {name: project, description: '{{ doc("project") }}'}
      - {name: page_title, description: "The page as it was requested, however rare."}
