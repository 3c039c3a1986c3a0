"""Rules for the models themselves. A run refuses to start, and the gate fails, on any offence."""

from collections.abc import Iterator, Mapping

from datadiet.store import contracts, files
from datadiet.store.home import ZONE_MODES, Home
from datadiet.store.models import TYPES, Model

SAFE_KINDS = ("measure", "period", "listed", "page", "place", "software")
LASTING_STORAGES = ("follow", "refresh", "allow_list")
PRIVATE_STORAGES = ("ingest", "scratch", "companion", "release", "snapshot", "edit_counts")
STORAGES = PRIVATE_STORAGES + LASTING_STORAGES
THRESHOLD_TEST, RECOUNT_TEST = "min_distinct_per_bucket", "equals_private_rows"


def stored_parents(model: Model, models: Mapping[str, Model]) -> Iterator[Model]:
    for parent in (models[name] for name in model.parents if name in models):
        if parent.materialized == "ephemeral":
            yield from stored_parents(parent, models)
        else:
            yield parent


def ancestors(model: Model, models: Mapping[str, Model]) -> set[str]:
    found: set[str] = set()
    unvisited = [model]
    while unvisited:
        for name in (models.keys() & unvisited.pop().parents) - found:
            found.add(name)
            unvisited.append(models[name])
    return found


def has_test(model: Model, name: str, mentioning: str = "") -> bool:
    tests = (test["test_metadata"] for test in model.tests)
    return any(test["name"] == name and mentioning in str(test["kwargs"]) for test in tests)


def offences_of(model: Model, models: Mapping[str, Model]) -> Iterator[str]:
    if model.materialized != "stored":
        yield "must be materialized as `stored` or `ephemeral`, or expiry would miss its rows"
    if model.zone not in ZONE_MODES:
        yield f"must declare meta.zone: {', '.join(ZONE_MODES)}"
    if model.storage not in STORAGES:
        yield f"must declare meta.storage: {', '.join(STORAGES)}"
    # dbt orders models by their refs alone, so what a job reads must be among those.
    for name in filter(None, [model.meta.get("follows"), *model.meta.get("watches", [])]):
        if name not in ancestors(model, models):
            yield f"must depend on {name}, which it follows or watches"
    owner = models.get(model.owner)
    if owner is not model and (owner is None or model.name not in ancestors(owner, models)):
        yield f"feeds {model.owner}, which must depend on it"
    if model.storage in ("release", "follow", "refresh") and "follows" not in model.meta:
        yield "must declare meta.follows"
    for column in model.columns:
        if column.data_type not in TYPES:
            yield f"column {column.name} needs a data_type: {', '.join(TYPES)}"
    if model.zone in ("retained", "public"):
        yield from lasting_offences(model, models)
    if model.zone == "public":
        yield from public_offences(model, models)


def lasting_offences(model: Model, models: Mapping[str, Model]) -> Iterator[str]:
    personal = {
        c.name for m in models.values() for c in m.columns if c.kind in ("personal", "identifier")
    }
    if model.storage in PRIVATE_STORAGES:
        yield f"has storage {model.storage}, which belongs in the private zone"
    if not model.columns:
        yield "must declare its columns"
    for column in model.columns:
        if column.name in personal:
            yield f"keeps the personal column {column.name} where expiry would miss it"
        elif column.kind not in SAFE_KINDS:
            yield f"column {column.name} must be classed as meta.kind: {' or '.join(SAFE_KINDS)}"


def public_offences(model: Model, models: Mapping[str, Model]) -> Iterator[str]:
    if model.storage in ("refresh", "allow_list"):
        yield "would change published rows: use storage `follow`"
    if all(parent.zone == "public" for parent in stored_parents(model, models)):
        return
    release = models.get(model.meta.get("follows", ""), model)
    threshold = model.meta.get("threshold")
    if not threshold:
        yield "reads a table that is not public without declaring its own meta.threshold"
    elif not any(has_test(m, THRESHOLD_TEST, threshold) for m in (model, release)):
        yield f"declares the threshold {threshold}, which no {THRESHOLD_TEST} test checks"
    if not has_test(model, RECOUNT_TEST):
        yield f"reads a table that is not public without an {RECOUNT_TEST} test"


def model_offences(models: Mapping[str, Model]) -> list[str]:
    return [
        f"{model.name} {offence}"
        for model in models.values()
        if model.materialized != "ephemeral"
        for offence in offences_of(model, models)
    ]


def file_offences(home: Home, models: Mapping[str, Model]) -> list[str]:
    """Parquet files in `public/` that no public model declares, or that break its contract."""
    public, offences = home.path / "public", set()
    for file in files.parquet_files(public):
        table = file.relative_to(public).parts[0]
        if table in models and models[table].zone == "public":
            offences |= {f"{table}: {b}" for b in contracts.breaches(models[table], file)}
        else:
            offences.add(f"public/{table} belongs to no public model")
    return sorted(offences)
