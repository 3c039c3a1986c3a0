"""Change values in a table, for `forget` and migrations. Each part keeps its name."""

import os
from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from datadiet.store.commit import Commit
from datadiet.store.schemas import local_database
from datadiet.store.sql import identifier
from datadiet.store.tables import Table


def rewrite(
    commit: Commit,
    table: Table,
    values: Mapping[str, str],
    sums: Collection[str] = (),
    where: str = "true",
    db: DuckDBPyConnection | None = None,
) -> None:
    """Give columns the `values` of some SQL, in each file that has a row `where` that holds.

    The columns `sums` are added up over a part's rows that become equal. Rows are sorted anew, as
    their old order would show the old values.
    """
    db, schema = db or local_database(), table.schema.remove_metadata()
    columns = ", ".join(
        f"{f'sum({quoted})' if name in sums else values.get(name, quoted)} as {quoted}"
        for name, quoted in ((name, identifier(name)) for name in schema.names)
    )
    for file in table.files:
        parts = list(dict.fromkeys(part for part, _ in file.runs))
        numbers = np.repeat([parts.index(p) for p, _ in file.runs], [n for _, n in file.runs])
        [old] = table.rows(file, file.parts)
        db.register("old_rows", old.append_column("part_number", pa.array(numbers)))
        if db.sql(f"select 1 from old_rows where {where} limit 1").fetchall():
            grouped = "group by all" * bool(sums)
            query = f"select part_number, {columns} from old_rows {grouped} order by all"
            new = db.sql(query).to_arrow_table()
            draft = commit.draft(table)
            pq.write_table(new.select(schema.names).cast(schema), draft, compression="zstd")
            if table.is_private:  # Old rows expire by the time at which they were last written.
                os.utime(draft, (file.path.stat().st_mtime,) * 2)
            counts = Counter(new["part_number"].to_pylist())
            commit.replace(table, file, draft, [(parts[n], counts[n]) for n in sorted(counts)])
