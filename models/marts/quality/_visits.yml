models:
  - name: app_quality_daily
    description: >
      One row for each app and day on which it had a device, with its figures and verdict. Apps
      that passed and have fewer than `min_devices` ids pool into one row.
    config:
      contract: {enforced: true}
      meta:
        zone: retained
        window: [-6, 0]
        settings: [min_devices]
        outdated:
          where: app_id != 'Redacted' and verdict = 'passed' and id_count < 25
          says: >-
            app_quality_daily has {rows} older rows that name an app with under 25 ids, which would
            now be pooled. `datadiet forget --value app_id=APP` hides one.
    data_tests:
      - named_apps_are_common:
          name: named_apps_have_min_devices
          arguments: {visits: "ref('stg_device_visits')"}
    columns:
      - name: day
        data_type: date
        description: "The day, in UTC. The figures are over the 7 days that end with it."
        config: {meta: {kind: period}}
      - name: app_id
        data_type: string
        description: "The app, in lower case, or `Redacted` for the pool of small apps."
        config: {meta: {kind: listed}}
      - name: verdict
        data_type: string
        description: "`passed`, `monitored` or `rejected`."
        config: {meta: {kind: listed}}
      - name: has_new_ids
        data_type: boolean
        description: "Unreliable: nearly every session has a new id."
        config: {meta: {kind: listed}}
      - name: has_constant_id
        data_type: boolean
        description: "Unreliable: nearly all visits share an id."
        config: {meta: {kind: listed}}
      - name: has_random_ids
        data_type: boolean
        description: "Next to none of its ids are seen in other apps."
        config: {meta: {kind: listed}}
      - name: visit_count
        data_type: bigint
        description: "Visits with a device id."
        config: {meta: {kind: measure}}
      - name: session_count
        data_type: bigint
        description: "Runs of one id's visits without a long pause."
        config: {meta: {kind: measure}}
      - name: id_count
        data_type: bigint
        description: "Distinct device ids."
        config: {meta: {kind: measure}}
      - name: shared_id_count
        data_type: bigint
        description: "Those that another app saw too."
        config: {meta: {kind: measure}}
      - name: ids_per_session
        data_type: double
        description: "The fraction of unique devices."
        config: {meta: {kind: measure}}
      - name: ids_per_session_low
        data_type: double
        description: "The lower end of its 95% Wilson interval."
        config: {meta: {kind: measure}}
      - name: ids_per_visit
        data_type: double
        description: "`id_count` over `visit_count`."
        config: {meta: {kind: measure}}
      - name: overlap
        data_type: double
        description: "`shared_id_count` over `id_count`."
        config: {meta: {kind: measure}}
      - name: overlap_high
        data_type: double
        description: "The upper end of its 95% Wilson interval."
        config: {meta: {kind: measure}}
      - name: median_overlap
        data_type: double
        description: "The median `overlap` of the day's apps that have `min_app_ids` ids."
        config: {meta: {kind: measure}}
      - name: min_devices
        data_type: int
        description: "The setting when the row was written; 0 where apps were not yet pooled."
        config: {meta: {kind: listed, default: 0}}

  - name: device_quality_daily
    description: One row for each day and reason, with the devices flagged and how the reasons overlap.
    config:
      contract: {enforced: true}
      meta: {zone: retained}
    columns:
      - name: day
        data_type: date
        description: "The day, in UTC."
        config: {meta: {kind: period}}
      - name: reason
        data_type: string
        description: "`unreliable_app`, `too_many_apps`, `short_lived` or `random_ids`."
        config: {meta: {kind: listed}}
      - name: device_count
        data_type: bigint
        description: "Devices flagged for this reason, less pending ones."
        config: {meta: {kind: measure}}
      - name: pending_device_count
        data_type: bigint
        description: "Devices that wait for the days around them to be observed."
        config: {meta: {kind: measure}}
      - name: only_reason_count
        data_type: bigint
        description: "Flagged devices that no other reason flags."
        config: {meta: {kind: measure}}
      - name: rejected_device_count
        data_type: bigint
        description: "The day's devices that any reason rejects; alike in its four rows."
        config: {meta: {kind: measure}}
      - name: also_unreliable_app
        data_type: bigint
        description: "Flagged devices that `unreliable_app` flags too."
        config: {meta: {kind: measure}}
      - name: also_too_many_apps
        data_type: bigint
        description: "Flagged devices that `too_many_apps` flags too."
        config: {meta: {kind: measure}}
      - name: also_short_lived
        data_type: bigint
        description: "Flagged devices that `short_lived` flags too."
        config: {meta: {kind: measure}}
      - name: also_random_ids
        data_type: bigint
        description: "Flagged devices that `random_ids` flags too."
        config: {meta: {kind: measure}}
      - name: seen_device_count
        data_type: bigint
        description: "All the day's devices; alike in its four rows."
        config: {meta: {kind: measure}}
