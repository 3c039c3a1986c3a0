# A model with a window is left as it is once a day of that window has expired.
models:
  - name: int_app_days
    description: One row for each app and day, with its visits and sessions.
    config:
      meta: {window: [-1, 0]}
    columns:
      - &period_start {name: period_start, data_type: timestamp, description: "The start of the day, in UTC."}
      - &app_id {name: app_id, data_type: string, description: "The app, in lower case."}
      - &visit_count {name: visit_count, data_type: bigint, description: "Visits with a device id."}
      - {name: session_count, data_type: bigint, description: "Sessions that started on the day."}
      - {name: busiest_id_visit_count, data_type: bigint, description: "The most visits by one id."}

  - name: int_app_weeks
    description: One row for each app and day, with its visits, sessions and ids over the last 7 days.

  - name: int_app_verdicts
    description: One row for each app and day, with each reason to flag it and the figures behind them.
    config:
      meta: {window: [-7, 0], settings: [reject_random_ids]}
    columns:
      - *period_start
      - {name: day, data_type: date, description: "The day, in UTC. The figures are over the 7 days that end with it."}
      - {name: app_id, data_type: string, description: "The app, in lower case."}
      - {name: verdict, data_type: string, description: "`passed`, `monitored` or `rejected`."}
      - {name: has_new_ids, data_type: boolean, description: "Unreliable: nearly every session has a new id."}
      - {name: has_constant_id, data_type: boolean, description: "Unreliable: nearly all visits share an id."}
      - {name: has_random_ids, data_type: boolean, description: "Next to none of its ids are seen in other apps."}
      - {name: visit_count, data_type: bigint, description: "Visits with a device id."}
      - {name: session_count, data_type: bigint, description: "Runs of one id's visits without a long pause."}
      - {name: id_count, data_type: bigint, description: "Distinct device ids."}
      - {name: shared_id_count, data_type: bigint, description: "Those that another app saw too."}
      - {name: ids_per_session, data_type: double, description: "The fraction of unique devices."}
      - {name: ids_per_session_low, data_type: double, description: "The lower end of its 95% Wilson interval."}
      - {name: ids_per_visit, data_type: double, description: "`id_count` over `visit_count`."}
      - {name: overlap, data_type: double, description: "`shared_id_count` over `id_count`."}
      - {name: overlap_high, data_type: double, description: "The upper end of its 95% Wilson interval."}
      - {name: median_overlap, data_type: double, description: "The median `overlap` of the day's apps that have `min_app_ids` ids."}

  - name: int_device_days
    description: One row for each device and day.
    columns:
      - *period_start
      - &device_id
        name: device_id
        data_type: string
        description: "The device's id, in lower case."
        config: {meta: {kind: identifier}}
      - {name: app_count, data_type: bigint, description: "Distinct apps."}
      - *visit_count
      - {name: first_seen, data_type: timestamp, description: "Its first visit of the day."}
      - {name: last_seen, data_type: timestamp, description: "Its last visit of the day."}

  - name: int_busy_devices
    description: One row for each device and day with more apps than a person uses.

  - name: int_brief_devices
    description: One row for each device and day with a brief life, and 72 quiet hours before and after.

  - name: int_flagged_devices
    description: >
      Why a device was rejected: one row for each device, day and reason, and for each app where
      the reason is an app's.
    config:
      meta: {window: [-7, 4], settings: [reject_random_ids]}
    columns:
      - {name: day, data_type: date, description: "The day, in UTC."}
      - *period_start
      - *device_id
      - {name: reason, data_type: string, description: "`unreliable_app`, `too_many_apps`, `short_lived` or `random_ids`."}
      - {name: verdict, data_type: string, description: "`rejected`, `pending` or `monitored`."}
      - {name: app_id, data_type: string, description: "The app at fault, whose figures `int_app_verdicts` has."}
      - {name: figure, data_type: string, description: "What was measured."}
      - {name: measured, data_type: double, description: "Its value."}
      - {name: threshold, data_type: double, description: "The line that it crossed."}
      - {name: z_score, data_type: double, description: "For `too_many_apps`: deviations above the day's mean."}

  - name: int_clean_visits
    description: >
      One row for each visit of a device that is not rejected on that day. Later models `ref()` this.
    columns:
      - *period_start
      - *device_id
      - *app_id
      - name: visited_at
        data_type: timestamp
        description: "The visit's time, in UTC."
        config: {meta: {kind: personal}}
