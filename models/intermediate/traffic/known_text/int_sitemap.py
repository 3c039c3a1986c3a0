"""Each URL of the sitemap. Without `sitemap_path` there are no rows."""

from typing import Any

from datadiet.dbt_plugin.bridge import BRIDGE
from python_udfs.sitemap import read_sitemap


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="stored")
    dbt.ref("int_sightings")  # It runs in the same job, which is known only once the logs are in.
    return BRIDGE.engine.from_arrow(read_sitemap(BRIDGE.setting("sitemap_path")))
