"""The analysts' `marts.duckdb`: views over the Parquet files, and no rows."""

import glob
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import duckdb

from datadiet.store import files
from datadiet.store.home import Home
from datadiet.store.jobs import digest
from datadiet.store.models import Model
from datadiet.store.narrowing import RELATION
from datadiet.store.sql import identifier, literal, read_seed

CATALOG = "marts.duckdb"
SHOWN_ZONES = {"public": ["public"], "retained": ["public", "retained"]}
# Files of this version open in DuckDB 1.0 and later, whatever the analyst has installed.
STORAGE_VERSION = "v1.0.0"


def read_table(folder: Path) -> str:
    pattern = literal(f"{glob.escape(str(folder))}/**/*.parquet")
    return f"read_parquet({pattern}, hive_partitioning = false)"


def table_query(folder: Path, model: Model | None) -> str:
    """Supplements and hourly releases repeat the grain of a sum, so its view adds the rows up."""
    if model is None or not model.adds_up:
        return f"select * from {read_table(folder)}"
    columns = ", ".join(
        f"sum({name})::bigint as {name}" if kind == "measure" else name
        for name, kind in ((identifier(c.name), c.kind) for c in model.columns)
    )
    return f"select {columns} from {read_table(folder)} group by all"


def view_query(code: str, seeds: Mapping[str, Path]) -> str:
    return RELATION.sub(lambda m: read_seed(seeds[m[2]]) if m[2] in seeds else m[2], code)


def views(home: Home, models: Mapping[str, Model], zones: list[str]) -> Iterator[tuple[str, str]]:
    for zone in zones:
        for name in home.table_names(zone):
            table = home.table(zone, name)
            # A view remembers its columns, so it must be made again when they change.
            yield (
                name,
                f"{table_query(table.folder, models.get(name))} -- {digest(str(table.schema))}",
            )
    seeds = {name: path for model in models.values() for name, path in model.seeds.items()}
    for model in sorted(models.values(), key=lambda model: model.depth):
        if (
            model.storage == "view"
            and model.zone in zones
            and (code := home.state.get("views", {}).get(model.name))
        ):
            yield model.name, view_query(code, seeds)


def write_catalogs(home: Home, models: Mapping[str, Model]) -> list[str]:
    """Swap in a new catalog where the views differ, as when a mart is added or the home moved.
    Returns what is wrong with the views that had to be left out."""
    written, problems = home.state.setdefault("catalogs", {}), list[str]()
    for zone, zones in SHOWN_ZONES.items():
        queries, catalog = dict(views(home, models, zones)), home.path / zone / CATALOG
        if written.get(zone) != digest(queries) or not catalog.exists():
            files.replace_file(catalog, partial(create, queries, problems))
            written[zone] = "" if problems else digest(queries)
            home.save()
    return list(dict.fromkeys(problems))


def create(queries: Mapping[str, str], problems: list[str], path: Path) -> None:
    files.remove(path.with_name(f"{path.name}.wal"))
    with duckdb.connect(path, config={"storage_compatibility_version": STORAGE_VERSION}) as db:
        db.execute("begin")
        for name, query in queries.items():
            *schema, _ = steps = [*map(identifier, name.split("/"))]
            try:
                db.execute(f"create schema if not exists {schema[0] if schema else 'main'}")
                db.execute(f"create or replace view {'.'.join(steps)} as {query}")
            except (
                duckdb.BinderException,
                duckdb.CatalogException,
                duckdb.ParserException,
            ) as error:
                problems.append(f"The view {name} is left out of the catalog: {error}")
        db.execute("commit")
