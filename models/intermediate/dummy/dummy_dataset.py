"""The rows of `dummy_workbook`, drawn from its pools. Kept columns are real, so it is private."""

from typing import Any

from datadiet.dbt_plugin.dummy_model import dummy_rows


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="stored")
    return dummy_rows()
