name: datadiet
version: "0.2.0"
profile: datadiet
require-dbt-version: [">=1.12.0", "<2.0.0"]

flags:
  send_anonymous_usage_stats: false

quoting: {database: false, schema: false, identifier: false}

on-run-start: "{{ datadiet.open_home() }}"
on-run-end: "{{ datadiet.close_home() }}"

# docs/settings.md describes each one.
vars:
  webrequest_format: auto
  site: generic
  release_delay_hours: 1
  ipv4_prefix: 24
  ipv6_prefix: 48
  min_ips: 3
  min_pages: 5
  max_ip_share: 0.8
  min_page_ips: 10
  min_devices: 25
  reject_random_ids: false
  min_editors: 5
  ip_user_agent_threshold: 10
  ip_request_threshold: 1000
  retention_days: 90
  allow_keep_all: false

# A project that installs this one as a package has its own profile, and gets only the macros.
models:
  datadiet:
    +enabled: &standalone "{{ (target.profile_name == 'datadiet') | as_bool }}"
    +materialized: stored
    staging:
      +meta: {zone: private}
    intermediate:
      +meta: {zone: private}
    marts:
      +access: public

seeds:
  datadiet:
    +enabled: *standalone

sources:
  datadiet:
    +enabled: *standalone

exposures:
  datadiet:
    +enabled: *standalone

data_tests:
  datadiet:
    +enabled: *standalone
    +store_failures: false
