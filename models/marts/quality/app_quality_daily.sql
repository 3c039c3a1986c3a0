-- One row for each app and day: its figures over the last 7 days, and its verdict.
select * from {{ ref('int_app_verdicts') }}
