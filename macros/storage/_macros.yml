macros:
  - name: materialization_stored_default
    description: "Stages a model's pending periods, audits them and renames them into place."

  - name: stage_rows
    description: The SQL or Python that writes a model's rows to its stage.
    arguments:
      - {name: code, description: "The model's code, narrowed to its job."}
      - {name: build, description: The model's turn in the run.}

  - name: audit
    description: "Runs a model's own data tests on its staged rows, and refuses them if one fails."
    arguments:
      - {name: build, description: The model's turn in the run.}

  - name: drop_copies
    description: "Checks an input's staged rows, and drops those that are already stored."
    arguments:
      - {name: build, description: The input's turn in the run.}

  - name: checked_counts
    description: "For each period and file, its rows, and those that fail each of the model's `checks`."
    arguments:
      - {name: rows, description: A relation.}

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
    description: "Calls a method in `python_udfs`."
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
