-- One row for each fingerprint bucket. Most are one reader's, so the rows are personal.
{{ refuse_dbt_show() }}
{{ count_study_buckets() }}
