"""Each distinct IP of a load, located. Without a geo database there are no rows."""

from typing import Any

from datadiet.dbt_plugin.python_models import locate_ips


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="stored")
    return locate_ips(dbt.ref("stg_webrequests"))
