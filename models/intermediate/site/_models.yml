models:
  - name: int_request_counts
    description: >
      The requests of each closed period, counted by hour and by all that the site's marts tell
      apart. Those marts only repeat what these rows let show.
    config:
      meta: {storage: release}
    data_tests:
      - text_is_known:
          name: counted_requests_show_known_text
          arguments:
            columns: {project: project, path: path, linked_from: path}
    columns:
      - {name: period_start, data_type: timestamp, description: '{{ doc("period_start") }}'}
      - {name: hour_start, data_type: timestamp, description: "The clock hour, in UTC."}
      - name: is_counted
        data_type: boolean
        description: "False for `ignored_networks`, and for rows stored by the home's first format."
      - name: asked_project
        data_type: string
        description: "The project before it is hidden."
        config: &personal {meta: {kind: personal}}
      - {name: project, data_type: string, description: "The project as it may show."}
      - {name: agent_type, data_type: string, description: '{{ doc("agent_type") }}'}
      - {name: crawler, data_type: string, description: '{{ doc("crawler") }}'}
      - {name: category, data_type: string, description: '{{ doc("category") }}'}
      - {name: request_kind, data_type: string, description: "`page`, `asset`, `feed`, `download` or `other`."}
      - {name: status, data_type: int, description: "The HTTP status, where the input has it."}
      - name: asked_path
        data_type: string
        description: "The path of a download or an error, before it is hidden."
        config: *personal
      - {name: path, data_type: string, description: "That path as it may show; `-` for other requests."}
      - name: referer_path
        data_type: string
        description: "The site's own page that an error came from, before it is hidden."
        config: *personal
      - {name: linked_from, data_type: string, description: "That page if it is known; `-` if there is none."}
      - name: download_key
        data_type: bigint
        description: "Names a download's client and file; NULL for other requests."
        config: {meta: {kind: identifier}}
      - {name: request_count, data_type: bigint, description: "The number of requests."}
      - {name: bytes_sent, data_type: bigint, description: "The size of their responses."}
      - name: network_count
        data_type: bigint
        description: "The networks that got a 2xx in this hour, project, agent type and kind."
      - {name: min_ips, data_type: int, description: "The setting at the time of release."}
