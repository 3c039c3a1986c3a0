"""What dbt's graph says about each model: where it is stored, how, and with which columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from datadiet.store.engine import SCHEMA
from datadiet.store.home import ZONES

TYPES = {
    **dict.fromkeys(["string", "varchar", "text"], pa.string()),
    **dict.fromkeys(["int", "integer"], pa.int32()),
    "bigint": pa.int64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "double": pa.float64(),
    "timestamp": pa.timestamp("us"),
}
type Node = Mapping[str, Any]


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType | None
    meta: Mapping[str, Any]

    @property
    def kind(self) -> str | None:
        return self.meta.get("kind")


@dataclass(eq=False, repr=False)
class Model:
    """docs/architecture.md describes the keys of `meta`."""

    name: str
    node: Node
    meta: Mapping[str, Any]
    columns: list[Column]
    tests: list[Node] = field(default_factory=list)  # All that read the model.
    refs: list[Model] = field(default_factory=list)
    children: list[Model] = field(default_factory=list)  # Those that have it among `parents`.
    sources: list[Node] = field(default_factory=list)
    seeds: dict[str, Path] = field(default_factory=dict)

    @cached_property
    def parents(self) -> list[Model]:
        """The stored models that it reads, also through views and ephemeral models."""
        found = (p for ref in self.refs for p in ([ref] if ref.is_stored else ref.parents))
        return list(dict.fromkeys(found))

    @cached_property
    def ancestors(self) -> set[Model]:
        return set(self.parents).union(*(parent.ancestors for parent in self.parents))

    @cached_property
    def descendants(self) -> set[Model]:
        return set(self.children).union(*(child.descendants for child in self.children))

    @cached_property
    def repeaters(self) -> set[Model]:
        """The descendants that would take its rows again, as no other release stands between."""
        found = {child for child in self.children if child.owner.storage != "release"}
        lasting = {c.owner for c in self.children if c.owner.zone != "private"}
        return found.union(lasting, *(child.repeaters for child in found))

    @cached_property
    def feeds_a_release(self) -> bool:
        return any(model.storage == "release" for model in (self, *self.descendants))

    @cached_property
    def all_sources(self) -> list[Node]:
        return self.sources + [s for ref in self.refs if not ref.is_stored for s in ref.all_sources]

    @cached_property
    def inherited_zone(self) -> str:
        zones = [parent.zone for parent in self.parents if parent.zone in ZONES]
        return "private" if self.all_sources else min(zones, key=ZONES.index, default="private")

    @cached_property
    def zone(self) -> str:
        return self.meta.get("zone", self.inherited_zone)

    @cached_property
    def storage(self) -> str:
        if self.node["config"]["materialized"] == "ephemeral":
            return "ephemeral"
        if "storage" in self.meta or self.meta.get("additive"):
            return self.meta.get("storage", "derived")
        if self.is_rollup and self.zone in ("private", "retained", self.inherited_zone):
            return "view"
        # Public rows never change, so a public table only grows.
        is_sum = self.is_rollup and all(parent.grows for parent in self.parents)
        return "release" if self.zone == "public" and not is_sum else "derived"

    @property
    def is_stored(self) -> bool:
        return self.storage not in ("ephemeral", "view")

    @property
    def is_rollup(self) -> bool:
        return self.inherited_zone != "private"

    @cached_property
    def grows(self) -> bool:
        """Whether new rows are added to a period, which is otherwise redone."""
        is_additive = self.meta.get("additive", self.zone == "public")
        return self.storage != "scratch" and (self.storage != "derived" or is_additive)

    @cached_property
    def owner(self) -> Model:
        """The model whose job this one is part of. Scratch rows are for their children's, and a
        release table commits with a release that all its other readers wait for."""
        for owner in (child.owner for child in self.children):
            readers = [child for child in self.children if child.owner is not owner]
            if self.storage == "scratch" and not readers:
                return owner
            is_alike = self.meta.get("period") == owner.meta.get("period")
            waits = all(owner in reader.ancestors for reader in readers)
            if self.storage == owner.storage == "release" and is_alike and waits:
                return owner
        return self

    @cached_property
    def tables(self) -> list[Model]:
        """The model, and those that commit with it."""
        return [self, *(m for m in self.ancestors if m.owner is self and m.storage != "scratch")]

    @cached_property
    def inputs(self) -> list[Model]:
        """The tables that its job's models read, other than each other."""
        own = [self, *(model for model in self.ancestors if model.owner is self)]
        found = {parent for model in own for parent in model.parents}.difference(own)
        return sorted(found, key=lambda model: model.name)

    @cached_property
    def loads(self) -> list[Model]:
        """The nearest models upstream that number their own parts, such as those that ingest."""
        if self.storage not in ("release", "derived", "scratch"):
            return [self]
        return list(dict.fromkeys(load for parent in self.parents for load in parent.loads))

    @property
    def has_periods(self) -> bool:
        return self.storage != "scratch" and bool(self.owner.loads)

    @property
    def has_tables_of_its_own(self) -> bool:
        """As the allow-list has, with columns that no YAML states."""
        return self.zone != "private" and self.loads == [self]

    @property
    def adds_up(self) -> bool:
        """Whether it is known to be a sum, so that the rows of several parts can be added."""
        tests = [(test.get("test_metadata") or {}).get("name") for test in self.tests]
        is_sum = self.is_rollup or self.meta.get("additive") or "equals_private_rows" in tests
        types = [column.type for column in self.columns if column.kind == "measure"]
        return bool(self.grows and is_sum and types) and all(map(pa.types.is_integer, types))

    @cached_property
    def depth(self) -> int:
        return 1 + max((ref.depth for ref in self.refs), default=0)

    @cached_property
    def schema(self) -> pa.Schema | None:
        """None for a private model that leaves its columns to its query."""
        if not self.columns or not all(column.type for column in self.columns):
            return None
        fields = {column.name: column.type for column in self.columns}
        if self.zone == "private" and self.has_periods:
            fields.setdefault("period_start", TYPES["timestamp"])
        return pa.schema(fields)

    def named(self, *kinds: str) -> list[str]:
        return [column.name for column in self.columns if column.kind in kinds]


def read_column(column: Node) -> Column:
    meta = column.get("config", {}).get("meta") or column.get("meta") or {}
    return Column(column["name"], TYPES.get((column.get("data_type") or "").lower()), meta)


def read_models(graph: Mapping[str, Mapping[str, Node]]) -> dict[str, Model]:
    by_id = {
        key: Model(n["name"], n, n["config"]["meta"], [*map(read_column, n["columns"].values())])
        for key, n in graph["nodes"].items()
        if n["resource_type"] == "model"
    }
    models = {model.name: model for model in by_id.values()}
    for key, node in graph["nodes"].items():
        for parent in node.get("depends_on", {}).get("nodes", []):
            source = graph["sources"].get(parent)
            is_ours = source and source["schema"] == SCHEMA
            read = models.get(source["identifier"]) if source and is_ours else by_id.get(parent)
            if key in by_id:
                by_id[key].refs += [read] if read else []
                by_id[key].sources += [source] if source else []
                if parent.startswith("seed."):
                    seed = graph["nodes"][parent]
                    by_id[key].seeds[seed["name"]] = Path(
                        seed["root_path"], seed["original_file_path"]
                    )
            elif read and node["resource_type"] == "test":
                read.tests.append(node)
    for model in (model for model in models.values() if model.is_stored):
        for parent in model.parents:
            parent.children.append(model)
    return models
