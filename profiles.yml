# Rows live in Parquet under $DATADIET_HOME, so neither target has a database to configure.
datadiet:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: ":memory:"
      schema: datadiet
      threads: 2
      plugins:
        - module: datadiet.dbt_plugin.duckdb
      config_options:
        autoinstall_known_extensions: false
        enable_external_file_cache: false
        preserve_insertion_order: false
    # `datadiet` starts or reaches Spark itself, as docs/spark.md describes.
    spark:
      type: spark
      method: session
      host: unused
      schema: datadiet
      threads: 2
