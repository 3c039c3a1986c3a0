"""Each cell of a day with its noise: the one draw, which the public table repeats in part."""

from typing import Any

from datadiet.dbt_plugin.noise_model import draw_noise


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="stored")
    return draw_noise(dbt.ref("int_reader_cells"))
