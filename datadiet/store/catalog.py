"""The analysts' `marts.duckdb`: views over the Parquet files, and no rows."""

import glob
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from datadiet.store import files
from datadiet.store.home import Home
from datadiet.store.jobs import stamp_of
from datadiet.store.models import Model
from datadiet.store.sql import identifier, literal

# Files of this version open in DuckDB 1.0 and later, whatever the analyst has installed.
STORAGE_VERSION = "v1.0.0"


def read_table(folder: Path) -> str:
    pattern = literal(f"{glob.escape(str(folder))}/**/*.parquet")
    return f"read_parquet({pattern}, hive_partitioning = false)"


def view_query(folder: Path, model: Model | None) -> str:
    """Supplements repeat a mart's grain, so a view sums the measures of a `follow` table."""
    if model is None or model.storage != "follow":
        return f"select * from {read_table(folder)}"
    columns = ", ".join(
        f"sum({name})::bigint as {name}" if kind == "measure" else name
        for name, kind in ((identifier(c.name), c.kind) for c in model.columns)
    )
    return f"select {columns} from {read_table(folder)} group by all"


def write_catalogs(home: Home, models: Mapping[str, Model]) -> None:
    """Swap in a new catalog where the views differ, as when a mart is added or the home moved."""
    written = home.state.setdefault("catalogs", {})
    for zone in ("public", "retained"):
        statements = []
        for table in home.tables(zone):
            *schema, name = table.folder.relative_to(home.path / zone).parts
            statements += [f"create schema if not exists {identifier(s)}" for s in schema]
            query = view_query(table.folder, None if schema else models.get(name))
            if schema:  # A view remembers its columns, and an event table's may change.
                statements.append(
                    f"-- {stamp_of(pq.read_schema(table.schema_file).serialize().hex())}"
                )
            statements.append(
                f"create view {'.'.join(map(identifier, [*schema, name]))} as {query}"
            )
        script, catalog = (
            ";\n".join(["begin", *statements, "commit"]),
            home.path / zone / "marts.duckdb",
        )
        if written.get(zone) != script or not catalog.exists():
            files.replace_file(catalog, partial(create, script))
            written[zone] = script
            home.save()


def create(script: str, path: Path) -> None:
    files.remove(path.with_name(f"{path.name}.wal"))
    with duckdb.connect(path, config={"storage_compatibility_version": STORAGE_VERSION}) as db:
        db.execute(script)
