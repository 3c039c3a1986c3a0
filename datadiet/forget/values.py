"""Rewrite the lasting files that show a forgotten value. Each part keeps its name, so that no run
takes it for new rows."""

from collections.abc import Collection
from pathlib import Path

import pyarrow.parquet as pq

from datadiet.store.commit import Commit
from datadiet.store.forgotten import FUNCTION, Forgotten, summed, text_kinds
from datadiet.store.rewrite import rewrite
from datadiet.store.schemas import local_database
from datadiet.store.sightings import Stored


def hide_in_mart(commit: Commit, stored: Stored, forgotten: Forgotten) -> None:
    texts, sums = text_kinds(stored.kinds, stored.schema), summed(stored.kinds, stored.schema)
    where = " or ".join(forgotten.conditions(texts).values())
    with local_database() as db:
        db.create_function(  # type: ignore[call-overload]
            FUNCTION,
            forgotten.function,
            ["varchar"],
            "varchar",
            type="arrow",
            null_handling="special",
        )
        rewrite(commit, stored.table, forgotten.expressions(texts), sums, where, db)


def hide_in_events(
    commit: Commit, stored: Stored, forgotten: Forgotten, paths: Collection[Path]
) -> None:
    for file in (file for file in stored.table.files if file.path in paths):
        draft = commit.draft(stored.table)
        with (
            pq.ParquetFile(file.path) as old,
            pq.ParquetWriter(draft, old.schema_arrow, compression="zstd") as new,
        ):
            for rows in old.iter_batches():
                new.write_batch(forgotten.hide(rows))
        commit.replace(stored.table, file, draft, file.runs)
