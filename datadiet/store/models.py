"""What dbt's graph says about each model: where it is stored, how, and with which columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

TYPES = {
    "bigint": pa.int64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "double": pa.float64(),
    "int": pa.int32(),
    "string": pa.string(),
    "timestamp": pa.timestamp("us"),
}


@dataclass(frozen=True)
class Column:
    name: str
    data_type: str | None
    kind: str | None


@dataclass(frozen=True)
class Model:
    """docs/architecture.md describes the keys of `meta`."""

    name: str
    materialized: str
    meta: Mapping[str, Any]
    columns: list[Column]
    parents: list[str]
    tests: list[Mapping[str, Any]]

    @property
    def zone(self) -> str:
        return self.meta.get("zone", "")

    @property
    def storage(self) -> str:
        return self.meta.get("storage", "")

    @property
    def owner(self) -> str:
        """The model whose pending work this one computes."""
        return self.meta.get("feeds", self.name)

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(c.name, TYPES[c.data_type or ""]) for c in self.columns])


def read_column(column: Mapping[str, Any]) -> Column:
    meta = column.get("config", {}).get("meta") or column.get("meta") or {}
    return Column(column["name"], column.get("data_type"), meta.get("kind"))


def read_models(nodes: Mapping[str, Mapping[str, Any]]) -> dict[str, Model]:
    tests = [node for node in nodes.values() if node.get("test_metadata")]
    return {
        node["name"]: Model(
            name=node["name"],
            materialized=node["config"]["materialized"],
            meta=node["config"]["meta"],
            columns=[read_column(column) for column in node["columns"].values()],
            parents=[parent.split(".")[-1] for parent in node["depends_on"]["nodes"]],
            tests=[test for test in tests if test["attached_node"] == unique_id],
        )
        for unique_id, node in nodes.items()
        if node["resource_type"] == "model"
    }
