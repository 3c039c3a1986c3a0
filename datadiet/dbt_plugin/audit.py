"""The tests that dbt would run for a model, compiled by dbt and pointed at its staged rows."""

import copy
from collections.abc import Iterator
from typing import Any

from dbt.compilation import Compiler

from datadiet.store.build import Build
from datadiet.store.models import Model, Node
from datadiet.store.narrowing import Narrowing


def is_ready(build: Build, other: Model) -> bool:
    """Whether another table that a test reads has its rows for the periods being built."""
    run = build.run
    if other in build.model.ancestors or other.name in run.finished | run.staged.keys():
        return True
    return other not in build.model.descendants and not run.job(other).writes


def narrowing(build: Build, test: Node) -> Narrowing | None:
    """A model's own tests see its job's rows. A test of several tables runs with the last of them
    to be built, and sees their periods whole."""
    model, meta = build.model, test["config"]["meta"]
    others = [m for m in build.run.stored if m is not model and any(test is t for t in m.tests)]
    if meta.get("gate_only") or not all(is_ready(build, other) for other in others):
        return None
    is_own = test.get("attached_node") == model.node["unique_id"]
    window = meta.get("window", model.meta.get("window") if is_own else None)
    return Narrowing(build, window, is_whole=not is_own or not model.ancestors.issuperset(others))


def tests(build: Build, ref: Any) -> Iterator[dict[str, Any]]:
    """`ref` is dbt's, which knows the manifest and the project's configuration."""
    for test in build.model.tests:
        if narrow := narrowing(build, test):
            node = copy.deepcopy(ref.manifest.nodes[test["unique_id"]])
            node.extra_ctes, node.extra_ctes_injected = [], False
            node = Compiler(ref.config).compile_node(node, ref.manifest, {}, write=False)
            query = narrow(str(node.compiled_code))
            yield {"name": node.name, "config": node.config, "query": query}


def sum_check(model: Model) -> dict[str, Any] | None:
    """What must hold of a table that is more open than its lasting parent: it is a sum over it."""
    if not (model.is_stored and model.is_rollup and len(model.parents) == 1):
        return None
    [parent] = model.parents
    has = {column.name for column in parent.columns}
    start = next(iter(parent.named("period")), "null")
    units = {"day": f"cast({start} as date)", "hour": f"date_trunc('hour', {start})"}
    columns = {n: n if n in has else units.get(n) for n in model.named("period")}
    columns |= {n: n for n in model.named("listed", "page", "place", "software") if n in has}
    counts = [c.name for c in model.columns if c.kind == "measure" and "int" in str(c.type)]
    only = next(iter(parent.named("measure")), "1")
    return {
        "model": model,
        "parent": parent,
        "period": next((name for name in model.named("period") if columns[name]), "0"),
        "columns": {name: sql for name, sql in columns.items() if sql},
        "places": [name for name in model.named("place") if name in has and model.zone == "public"],
        "measures": {name: name if name in has else only for name in counts},
    }


def identifier_check(model: Model) -> dict[str, Any] | None:
    """Where a model's texts could be an address or an id. A mart that only repeats a release is
    compared with that release value by value, and needs no more."""
    if (
        not model.is_stored
        or model.zone == "private"
        or model.is_rollup
        or model.has_tables_of_its_own
    ):
        return None
    if any(model.name in parent.meta.get("marts", []) for parent in model.ancestors):
        return None
    texts = [column.name for column in model.columns if str(column.type) == "string"]
    holders = {m for m in (*model.inputs, *model.loads) if m.zone == "private"}
    identifiers = sorted((m.name, name) for m in holders for name in m.named("identifier"))
    return (
        {"model": model, "texts": texts, "identifiers": identifiers}
        if texts and identifiers
        else None
    )
