"""Hold Parquet files to a model's declared columns, from their footers alone.

No public column may hold NULL.
"""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from datadiet.store.models import Model


def type_name(data_type: pa.DataType) -> str:
    return str(data_type).removeprefix("large_")


def breaches(model: Model, file: Path) -> Iterator[str]:
    footer = pq.read_metadata(file)
    found = {field.name: type_name(field.type) for field in footer.schema.to_arrow_schema()}
    declared = {field.name: type_name(field.type) for field in model.schema}
    for name in found.keys() - declared.keys():
        yield f"column {name} is not declared"
    for name, data_type in declared.items():
        if found.get(name) != data_type:
            yield f"column {name} is {found.get(name, 'missing')}, not {data_type}"
    for group in map(footer.row_group, range(footer.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            may_hold_null = chunk.statistics is None or chunk.statistics.null_count
            if model.zone == "public" and chunk.num_values and may_hold_null:
                yield f"column {chunk.path_in_schema} holds NULL"
