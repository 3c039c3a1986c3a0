"""Each distinct IP of a load, located. Without a geo database, each country that a CDN logged."""

from typing import Any

from datadiet.dbt_plugin.python_models import locate_clients


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="stored")
    return locate_clients(dbt.ref("stg_webrequests"))
