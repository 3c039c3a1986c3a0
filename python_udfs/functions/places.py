"""Where clients are: by their IPs with a geo database, and otherwise by a CDN's country codes."""

from pathlib import Path

import pyarrow as pa

from python_udfs.functions import geography


def describe_places(batch: pa.RecordBatch, database: Path | None) -> pa.RecordBatch:
    [values] = batch.columns
    places = geography.locate(values, database) if database else geography.locate_codes(values)
    return pa.RecordBatch.from_arrays([values, *places.flatten()], ["located", *geography.FIELDS])
