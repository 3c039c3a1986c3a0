"""What the allow-list lets through, as a table of nested, typed columns for each event table."""

from typing import Any

from datadiet.dbt_plugin.python_models import sanitize_events


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="stored")
    dbt.ref("stg_events")
    dbt.ref("event_accounting")
    return sanitize_events(dbt.ref("edit_count_buckets"))
