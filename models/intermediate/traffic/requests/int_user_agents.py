"""Each distinct user agent of a load, parsed."""

from typing import Any

from datadiet.dbt_plugin.python_models import parse_user_agents


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="stored")
    return parse_user_agents(dbt.ref("stg_webrequests"), dbt.ref("wikimedia_bot_words"))
