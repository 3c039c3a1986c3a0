"""What all readers share: deciding how much of a file that may still grow is there to read."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from datadiet.inputs import lines
from datadiet.inputs.files import InputFile, Ledger
from datadiet.store.engine import Engine

# A last line without its line end that cannot be read is waited for this long.
SETTLE_SECONDS = 3600


class Reader(ABC):
    def __init__(self, settings: Mapping[str, Any], ledger: Ledger, now: datetime) -> None:
        self.settings, self.ledger, self.now = settings, ledger, now
        self.unfinished: set[InputFile] = set()
        self.only_period: str | None = None
        self.tails: list[dict[str, Any]] = []

    @abstractmethod
    def open(self, engine: Engine, files: Sequence[InputFile]) -> dict[str, str]:
        """What stands after `from` for each of this input's tables in the source `inputs`.

        Each has a column `source_id`: the position of the row's file in `files`.
        """

    def line_pieces(
        self, file: InputFile, source_id: int, is_whole: Callable[[str], object]
    ) -> Iterator[lines.Piece]:
        """Cut a text file at line ends. A half-written last line is left for a later run.

        One that is read without its line end is remembered, and read alike when it has grown.
        """
        known_tails = self.ledger.content["tails"]
        if lines.is_gzip(file.path):
            yield lines.Piece(file, source_id, 0, None, known_tails)
            return
        stop, tail = file.size, lines.unterminated_tail(file)
        if text := tail.decode(errors="replace").strip(lines.PADDING):
            if is_whole(text) or file.modified < self.now.timestamp() - SETTLE_SECONDS:
                digest = hashlib.sha256(tail).hexdigest()
                place = {"offset": stop - len(tail), "length": len(tail)}
                self.tails.append({**place, "digest": digest, "day": f"{self.now:%Y-%m-%d}"})
            else:
                stop -= len(tail)
                self.unfinished.add(file)
        for start, end in lines.ranges(file.path, stop):
            yield lines.Piece(file, source_id, start, end, known_tails)
