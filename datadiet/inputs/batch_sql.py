"""Work on one Arrow batch where the files are read, so that it is the same on either engine."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import duckdb
import pyarrow as pa

BLOCKS_AHEAD = 4
PARSERS = ThreadPoolExecutor(min(pa.cpu_count(), BLOCKS_AHEAD))
THREAD = threading.local()


def compute(query: str, values: pa.Array, *parameters: object) -> pa.Array:
    """The one column of a query over `batch(value)`, by a DuckDB of this thread's own."""
    if not hasattr(THREAD, "db"):
        config = {"threads": 1, "temp_directory": "", "autoinstall_known_extensions": False}
        THREAD.db = duckdb.connect(config=config)  # type: ignore[arg-type]
        THREAD.db.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
    THREAD.db.register("batch", pa.table({"value": values}))
    try:
        rows = THREAD.db.sql(query, params=parameters or None).to_arrow_table()
        return rows[0].combine_chunks()
    finally:
        THREAD.db.unregister("batch")


def ahead[Block, Parsed](
    parse: Callable[[Block], Parsed], blocks: Iterable[Block]
) -> Iterator[Parsed]:
    """Like `map`. Parsing is most of a load, so a few blocks are parsed ahead of the engine."""
    waiting: deque[Future[Parsed]] = deque()
    for block in blocks:
        waiting.append(PARSERS.submit(parse, block))
        if len(waiting) > BLOCKS_AHEAD:
            yield waiting.popleft().result()
    yield from (parsing.result() for parsing in waiting)
