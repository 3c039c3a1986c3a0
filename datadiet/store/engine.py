"""What Python needs from a query engine. SQL dialects differ in `macros/engines/` instead."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa

SCHEMA = "datadiet"
INPUT_SCHEMA = f"{SCHEMA}_inputs"
HISTORY_SCHEMA = f"{SCHEMA}_history"

type BatchFunction = Callable[[pa.RecordBatch], pa.RecordBatch]


class Engine(Protocol):
    """The methods that return text give what can stand after `from` in a query."""

    def sql(self, query: str) -> Any:
        """A frame of the engine's own, for queries outside dbt."""

    def read_files(self, paths: Sequence[Path]) -> str:
        """Parquet files of one schema."""

    def read_repeated(self, paths: Sequence[Path]) -> str:
        """Like `read_files`, for rows whose texts a join will repeat many times over."""

    def read_input_files(self, paths: Sequence[Path], schema: pa.Schema) -> str:
        """The user's Parquet files: the columns of `schema`, NULL where the files lack one, and
        `source_id`, the position of the row's file in `paths`."""

    def read_batches[Piece](
        self,
        pieces: Sequence[Piece],
        read: Callable[[Piece], Iterator[pa.RecordBatch]],
        schema: pa.Schema,
    ) -> str:
        """The batches that `read` gives for each piece, streamed wherever the engine runs."""

    def map_pieces[Piece](
        self, pieces: Sequence[Piece], function: Callable[[Piece], Any]
    ) -> list[Any]:
        """A small answer for each piece, in order, worked out wherever the engine runs."""

    def no_rows(self, schema: pa.Schema) -> str: ...

    def map_batches(self, frame: Any, function: BatchFunction, schema: pa.Schema) -> Any:
        """For Python models: a frame of the engine's own, passed through `function`."""

    def from_arrow(self, table: pa.Table) -> Any: ...

    def to_arrow(self, frame: Any) -> pa.Table:
        """For small frames only, such as seeds."""

    def show_table(self, name: str, folder: Path) -> None:
        """Create or replace the view `SCHEMA.name` over every Parquet file below a folder."""

    def show_query(self, name: str, query: str) -> None: ...

    def describe(self, rows: str) -> pa.Schema:
        """The columns of what can stand after `from`, as they would be written."""
