"""Rules for the models themselves. A run refuses to start, and the gate fails, on any offence."""

from collections.abc import Collection, Iterator, Mapping

import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.store import schemas
from datadiet.store.catalog import CATALOG
from datadiet.store.engine import SCHEMA
from datadiet.store.home import ZONES, Home
from datadiet.store.models import TYPES, Model, Node
from python_udfs.errors import DietError

TELLING_KINDS = ("page", "place", "software")
SAFE_KINDS = ("measure", "period", "listed", *TELLING_KINDS)


def is_floor(test: Node, model: Model) -> bool:
    """Whether a test holds all the rows of a model, and each telling column, to a floor."""
    config, generic = test["config"], test.get("test_metadata") or {}
    if (
        test.get("attached_node") != model.node["unique_id"]
        or config["severity"].lower() != "error"
    ):
        return False
    if generic["name"] == "equals_private_rows":
        return any(model.name in parent.meta.get("marts", []) for parent in model.ancestors)
    if generic["name"] == "min_networks_per_row" and not config["where"]:
        return set(model.named(*TELLING_KINDS)) <= set(generic["kwargs"].get("columns", []))
    return bool(config["meta"].get("floor"))


def lasting_offences(model: Model, models: Mapping[str, Model]) -> Iterator[str]:
    if model.storage in ("ingest", "scratch"):
        yield f"has storage {model.storage}, which belongs in the private zone"
    if not model.loads or any(s["schema"] == SCHEMA for s in model.all_sources):
        yield "is kept for ever, so it must read the home's tables, and through ref()"
    if not model.columns:
        yield "is more open than a parent, so it must declare its columns"
    identifiers = {name for other in models.values() for name in other.named("identifier")}
    personal = {name for other in models.values() for name in other.named("personal")}
    for column in model.columns:
        if column.name in identifiers or (
            column.name in personal and column.kind not in TELLING_KINDS
        ):
            yield f"keeps the personal column {column.name} where expiry would miss it"
        elif column.kind not in SAFE_KINDS:
            yield f"column {column.name} must be classed by meta.kind: {', '.join(SAFE_KINDS)}"
        elif column.type is None:
            yield f"column {column.name} needs a data_type: {', '.join(TYPES)}"
        elif column.kind in ("measure", "period") and column.type == pa.string():
            yield f"column {column.name} is text, which is no {column.kind}"
    telling = model.named(*TELLING_KINDS)
    if telling and not model.is_rollup and not any(is_floor(t, model) for t in model.tests):
        yield f"takes {', '.join(telling)} out of private/ without a min_networks_per_row test"
    if model.is_rollup and len(model.parents) > 1:
        yield "is more open than its parents, so it must be a sum over just one"


def public_offences(model: Model) -> Iterator[str]:
    if not model.grows:
        yield "would change published rows: leave out meta.storage and meta.additive"
    is_noisy = model.meta.get("differentially_private")
    if model.named("page") and model.named("place", "software") and not is_noisy:
        yield "sets a page beside a place or software, which no public row may do"


def offences_of(model: Model, models: Mapping[str, Model], kinds: Collection[str]) -> Iterator[str]:
    if model.node["config"]["materialized"] not in ("stored", "view", "table"):
        yield "must have no materialization but `ephemeral`, or expiry would miss its rows"
    if model.zone not in ZONES:
        yield f"must have a meta.zone among {', '.join(ZONES)}"
    if model.is_stored and model.meta.get("input", model.storage) not in kinds:
        yield "must have a meta.storage among release, derived and scratch"
    elif model.storage == "scratch" and model.owner is model:
        yield "is scratch, so the models that read it must all be part of one job"
    elif model.is_stored and model.zone != "private":
        yield from lasting_offences(model, models)
        yield from public_offences(model) if model.zone == "public" else []


def model_offences(models: Mapping[str, Model], kinds: Collection[str]) -> list[str]:
    return [
        f"{model.name} {offence}"
        for model in models.values()
        if model.storage != "ephemeral"
        for offence in offences_of(model, models, kinds)
    ]


def file_offences(home: Home, models: Mapping[str, Model], zone: str) -> Iterator[str]:
    """Files of a lasting zone that no model wrote, that are missing, or that break a contract."""
    root = home.path / zone
    owned = {root / CATALOG, *home.empty_parts.glob("*.json")}
    found = {path for path in root.rglob("*") if not path.is_dir()}
    for name in home.table_names(zone):
        table, model = home.table(zone, name), models.get(name.partition("/")[0])
        if model and model.is_stored and model.zone == zone:
            paths = {file.path for file in table.files}
            owned |= {table.schema_file, table.parts_file, *paths}
            yield from (f"{path.relative_to(home.path)} is missing" for path in paths - found)
            if pq.read_metadata(table.schema_file).num_rows:
                yield f"{table.schema_file.relative_to(home.path)} has rows"
            for path in paths & found if not model.has_tables_of_its_own else []:
                yield from (f"{name}: {why}" for why in schemas.breaches(model, path))
    for model in (m for m in models.values() if m.has_tables_of_its_own and m.zone == zone):
        owned.update((root / model.name).glob("_*.*"))
    yield from (f"{path.relative_to(home.path)} belongs to no model" for path in found - owned)


def is_logged(home: Home, model: Model) -> bool:
    """Whether the requests that are held have what a model with `needs_retention` counts: by their
    footers, whether one of its columns has a value other than NULL and false."""
    columns = model.meta["needs_retention"]["once_logged"]
    held = (p for load in model.loads for p in (home.private / load.name).rglob("*.parquet"))
    return any(
        (seen := footer.row_group(group).column(number).statistics) and seen.max
        for footer in map(pq.read_metadata, held)
        for number, name in enumerate(footer.schema.names)
        for group in range(footer.num_row_groups * (name in columns))
    )


def check_retention(home: Home, model: Model, retention_days: int) -> None:
    """Refuse a retention that would take rows away before a model has counted them."""
    need = model.meta.get("needs_retention")
    if need and retention_days < need["days"] and is_logged(home, model):
        raise DietError(
            f"retention_days must be at least {need['days']}, not {retention_days}: "
            f"{model.name} counts from all the requests of a {model.meta['period']}."
        )
