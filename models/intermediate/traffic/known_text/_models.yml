sources:
  - name: evidence
    description: A model cannot `ref()` its own earlier rows, so known text reads them here.
    schema: datadiet_history
    quoting: {database: false, schema: false, identifier: false}
    tables:
      - name: known_text
        identifier: int_known_text
        description: The witnesses that earlier releases stored, for the days of the reader's window.

models:
  - name: int_sitemap
    description: One row for each URL in `sitemap_path`.
    config:
      meta: {storage: scratch}
    columns:
      - {name: host, data_type: string, description: "Its host, in lower case."}
      - {name: path, data_type: string, description: "Its decoded path."}

  - name: int_sent_urls
    description: The hosts and paths of a period's requests, by client.

  - name: int_sent_names
    description: The software, variants, carriers, referring sites and campaigns of its pageviews, by client.

  - name: int_sightings
    description: >
      One row for each witness that is kept of a period's text, and one for all its other requests.
    config:
      meta: {storage: scratch}
    columns:
      - &period_start {name: period_start, data_type: timestamp, description: '{{ doc("period_start") }}'}
      - &field
        name: field
        data_type: string
        description: "`path`, or the mart's column that the text is for; `software` for all that a user agent gives, joined by U+001F."
      - &project {name: project, data_type: string, description: "The project that a path was asked of, as sent; `-` for other fields."}
      - &text {name: text, data_type: string, description: "The text as sent."}
      - &ip
        name: ip
        data_type: string
        description: "One address of the witness, by which the gate finds its request."
        config: &identifier {meta: {kind: identifier}}
      - &network {name: network, data_type: string, description: "The witness's network; NULL in a row that is no witness.", config: *identifier}
      - &software_kind
        name: software_kind
        data_type: string
        description: "A person's OS and browser family, where the field needs them and the log has them."
      - &search_engine {name: search_engine, data_type: string, description: "The engine, where the witness is a crawler."}
      - {name: is_listed, data_type: boolean, description: "Whether the site's own rules list the text."}
      - &request_count {name: request_count, data_type: bigint, description: "For a project, the number of requests."}

  - name: int_evidence
    description: What the witnesses of up to 30 days add up to, for each text and folder of a period.

  - name: int_verdicts
    description: One row for each text of a period that may show, as itself or as a folder.
    config:
      meta: {storage: scratch, window: [-29, 0]}
    columns:
      - *period_start
      - *field
      - *project
      - *text
      - &shown_as {name: shown_as, data_type: string, description: "The text, a folder such as `/blog/*`, or `Redacted`."}
      - &known_by
        name: known_by
        data_type: string
        description: "`list`, `site`, `sitemap`, `public_pages`, `majority`, `crowd` or `crawlers`."

  - name: int_known_text
    description: >
      The rows of `int_sightings`, each with what its text shows as in that release. Models read
      it through the macro `known_text`.
    config:
      meta: {storage: release, window: [-29, 0]}
    data_tests:
      - witnesses_are_real:
          name: witnesses_are_real
          config: {meta: {window: []}}
    columns:
      - *period_start
      - {name: release, data_type: int, description: "The release's number: that of the last load it covers."}
      - *field
      - *project
      - *text
      - *shown_as
      - *known_by
      - *ip
      - *network
      - *software_kind
      - *search_engine
      - *request_count
      - name: evidence_periods
        data_type: int
        description: "How many periods of the last 30 days were held. With fewer, the gate cannot recount."
      - {name: evidence_days, data_type: int, description: "How many days of evidence counted."}
      - {name: min_page_ips, data_type: int, description: "The setting at the time of release."}
