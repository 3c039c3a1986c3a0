macros:
  - name: materialization_stored_default
    description: "Stages a model's pending periods, audits them and renames them into place."
    arguments:
      - {name: supported_languages, description: "SQL and Python, as dbt asks of a materialization."}

  - name: stage_rows
    description: Writes a model's rows to its stage, in as many passes as its `repeat_while` asks for.
    arguments:
      - {name: build, description: The model's work in the run.}

  - name: pass_number
    description: SQL for the number of the pass, in a model with `repeat_while`.

  - name: rollup_differences
    description: A query for the tables that are more open than their lasting parent, and no sum over it.
    arguments:
      - {name: name, description: One model; all if not given.}

  - name: differences_from_parent
    description: A query for the periods in which one table is no sum over its parent.
    arguments:
      - {name: check, description: "The two tables, and how their columns match."}

  - name: protected_places
    description: A query for the rows of a public model that show a protected country.
    arguments:
      - {name: stored, description: "The model, as the store knows it."}

  - name: kept_identifiers
    description: A query for the lasting tables that hold an address or an id of the private rows.
    arguments:
      - {name: name, description: One model; all if not given.}

  - name: test_min_networks_per_row
    description: |
      The floor of a user's mart: fails for each row that too few networks share.

      - `private_rows`: A private model with `period_start`, `network` and the columns.
      - `columns`: All the mart's columns of the classes page, place and software.
      - `at_least`: The fewest networks; `min_page_ips` if not given.
      - `period`: The mart's column for the start of the period.

  - name: audit
    description: "Runs a model's own data tests on its staged rows, and refuses them if one fails."
    arguments:
      - {name: build, description: The model's work in the run.}

  - name: drop_copies
    description: "Checks an input's staged rows, and drops those that are already stored."
    arguments:
      - {name: build, description: The input's work in the run.}

  - name: checked_counts
    description: "For each period and file, its rows, and those that meet each of the load's conditions."
    arguments:
      - {name: build, description: The load in progress.}
      - {name: rows, description: A relation.}

  - name: counts_of
    description: A query's rows, each as a mapping.
    arguments:
      - {name: query, description: A query for a few rows of counts.}

  - name: twin_counts
    description: "For each file, how many of its new pageviews are other lines in an earlier file, or stored."
    arguments:
      - {name: staged, description: A relation.}
      - {name: stored, description: A relation.}

  - name: rows_not_yet_stored
    description: A subquery for the staged rows that are no copies.
    arguments:
      - {name: staged, description: The staged rows.}
      - {name: stored, description: The stored rows of the same periods.}
      - {name: others, description: "The stored rows of other periods, if unreadable lines may be among them."}
      - {name: columns, description: The table's columns.}

  - name: open_home
    description: "Takes the home's lock, expires old rows and checks the settings."

  - name: close_home
    description: Writes the analysts' catalogs and frees the lock.

  - name: uses_home
    description: Whether this invocation reads or writes a home.

  - name: release_period
    description: "`hour` or `day`: the setting, or the site's default."

  - name: call_python
    description: "Calls a method of the bridge, or a function named `module:function`."
    arguments:
      - {name: method, description: Its name.}
      - {name: arguments, description: A list.}
      - {name: "on", description: An object that an earlier call returned; the bridge if not given.}

  - name: release_number
    description: SQL for the number of the release being made.
    arguments:
      - {name: release_model, description: The name of the release's model.}

  - name: webrequest_format
    description: The setting, exactly as it was given.
